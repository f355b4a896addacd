import { describe, expect, test } from 'vitest';
import { fieldPath, keyedItem } from '../../src/model/fieldset/path.js';
import { FORMATS } from '../../src/report/formats/formats.js';
import { renderObject, renderOutcome } from '../../src/report/formats/render.js';
import {
  change,
  container,
  failing,
  field,
  forecast,
  lastApplied,
  object,
  PIPE,
  render,
  report,
} from './reports.js';

const VALUE = 'hunter2';
const deleting = (path, from) => report([object('a', { forecast: forecast([change(path, { from })]) })]);
const variable = (name, value) => [[...container, 'f:env', keyedItem({ name })], { name, value }];
const key = (name, value) => [fieldPath('data', name), value];

describe.each(FORMATS.filter((format) => format !== 'name'))('%s', (format) => {
  test('never has the last-applied annotation, alone or in its map', async () => {
    const name = 'kubectl.kubernetes.io/last-applied-configuration';
    for (const source of [
      deleting(lastApplied, VALUE),
      deleting(fieldPath('spec', 'metadata'), { annotations: { [name]: VALUE } }),
    ]) {
      const text = await render(source, format, PIPE, { hideValues: false });
      expect(text).not.toContain(VALUE);
      expect(text).toContain('(omitted)');
    }
  });

  test('has no value at all with --hide-values', async () => {
    const changes = [change(...key('a', { from: VALUE, to: { [VALUE]: 1 } }))];
    const message = `data.a: Invalid value: "${VALUE}"`;
    const subject = object('a', {
      hint: `The server says ${message}`,
      fields: [field('.data.b', { class: 'edit', action: 'leave', value: VALUE })],
      apply: {
        verdict: 'refused',
        message,
        blockers: [{ path: '.data.c', live: VALUE, wanted: VALUE }],
        held: [{ path: '.data.d', live: VALUE }],
      },
      forecast: forecast(changes, { byController: changes, later: changes }),
    });
    const source = report([subject, object('b', { status: 'failed', reason: message })], {
      failing: [{ ...failing, message }],
    });
    const texts = async (view) => [
      await render(source, format, PIPE, view),
      renderObject(subject, PIPE, view),
      [...renderOutcome(source, PIPE, undefined, view)].join(''),
    ];
    for (const text of await texts({ hideValues: false })) expect(text).toContain(VALUE);
    for (const text of await texts({ hideValues: true })) expect(text).not.toContain(VALUE);
  });
});

describe.each(['markdown', 'html'])('%s', (format) => {
  test.each([
    variable('DB_PASSWORD', VALUE),
    variable('STRIPE_KEY', VALUE),
    variable('DATABASE_URL', `postgres://shop:${VALUE}@db/shop`),
    [[...container, 'f:env', keyedItem({ name: 'API_TOKEN' }), 'f:value'], VALUE],
    [[...container, 'f:env'], [{ name: 'SMTP_PASS', value: VALUE }]],
    [
      [...container, 'f:args'],
      ['--password', VALUE],
    ],
    [[...container, 'f:args'], [`--client-secret=${VALUE}`]],
    key('apiKey', VALUE),
    key('app.ini', `[db]\npassword = ${VALUE}\n`),
    key('settings.json', `{"token": "${VALUE}"}`),
    key('id', `-----BEGIN RSA PRIVATE KEY-----\n${VALUE}`),
    key('seed', `${VALUE}Zk3Jq81LmPw0xYv7TbN4`),
    [fieldPath('spec', 'database'), { credentials: { user: 'a', word: VALUE } }],
  ])('hides the credential in %j: %j', async (path, value) => {
    const source = deleting(path, value);
    expect(await render(source, format)).not.toContain(VALUE);
    expect(await render(source, format, PIPE, { hideValues: false })).toContain(VALUE);
    expect(await render(source, 'table')).toContain(VALUE);
  });

  test.each([
    variable('LOG_LEVEL', VALUE),
    key('url', `https://${VALUE}.example.com/a`),
    [[...fieldPath('spec', 'containers'), keyedItem({ name: 'token-service' }), 'f:image'], VALUE],
    [fieldPath('spec', 'tls'), [{ secretName: VALUE }]],
    [fieldPath('spec', 'tolerations'), [{ key: VALUE }]],
    [fieldPath('metadata', 'annotations', 'nginx.ingress.kubernetes.io/auth-url'), `https://${VALUE}/verify`],
  ])('shows %j: %j', async (path, value) => {
    expect(await render(deleting(path, value), format)).toContain(VALUE);
  });
});
