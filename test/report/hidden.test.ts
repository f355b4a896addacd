import { describe, expect, test } from 'vitest';
import { fieldPath, keyedItem } from '../../src/model/fieldset/path.js';
import { FORMATS } from '../../src/report/formats/formats.js';
import { withoutValues } from '../../src/report/formats/hidden.js';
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

const args = (...words) => [[...container, 'f:args'], words];

test.each([
  ...['DB_PASSWORD', 'STRIPE_KEY', 'AWS_SECRET_ACCESS_KEY', 'SMTP_PW', 'PGPASSWORD', 'BASIC_AUTH'].map(
    (name) => variable(name, VALUE),
  ),
  variable('DATABASE_URL', `postgres://shop:${VALUE}@db/shop`),
  variable('BROKER', `amqp://shop:a/${VALUE}@queue`),
  variable('ORACLE', `scott/${VALUE}@db`),
  variable('JDBC', `jdbc:oracle:thin:scott/${VALUE}@//db:1521/shop`),
  [[...container, 'f:env', keyedItem({ name: 'API_TOKEN' }), 'f:value'], VALUE],
  [[...container, 'f:env'], [{ name: 'SMTP_PASS', value: VALUE }]],
  args('--password', VALUE),
  args(`--client-secret=${VALUE}`),
  args('sh', '-c', `mysql -u root -p${VALUE}`),
  args('sh', '-c', `curl -u admin:${VALUE} http://a`),
  key('apiKey', VALUE),
  key('app.ini', `[db]\npassword = ${VALUE}\n`),
  key('redis.conf', `port 6379\nrequirepass ${VALUE}\n`),
  key('settings.json', `{"token": "${VALUE}"}`),
  key('id', `-----BEGIN RSA PRIVATE KEY-----\n${VALUE}`),
  key('seed', `${VALUE}Zk3Jq81LmPw0xYv7TbN4`),
  [fieldPath('spec', 'database'), { credentials: { user: 'a', word: VALUE } }],
])('every format for people hides the credential in %j: %j', async (path, value) => {
  const source = deleting(path, value);
  for (const format of ['table', 'wide', 'markdown', 'html']) {
    expect(await render(source, format), format).not.toContain(VALUE);
    expect(await render(source, format, PIPE, { hideValues: false }), format).toContain(VALUE);
  }
  expect(await render(source, 'json')).toContain(VALUE);
});

test.each(
  [
    variable('GREETING', VALUE),
    args('-x', VALUE),
    [[...container, 'f:livenessProbe'], { httpGet: { httpHeaders: [{ name: 'X-A', value: VALUE }] } }],
    [[...container, 'f:lifecycle'], { preStop: { exec: { command: [VALUE] } } }],
    key('url', `https://${VALUE}.example.com/a`),
    [fieldPath('data'), { a: VALUE }],
    [fieldPath('metadata', 'annotations', 'nginx.ingress.kubernetes.io/auth-url'), `https://${VALUE}/verify`],
    [fieldPath('spec', 'template'), { metadata: { annotations: { a: VALUE } } }],
    [fieldPath('spec', 'login'), { words: [VALUE] }, 'example.com/v1'],
    [fieldPath('spec', 'rules'), [{ filter: VALUE }], 'gateway.networking.k8s.io/v1'],
  ].map(([path, value, apiVersion = 'v1']) => [path, value, apiVersion]),
)('only the formats that get shared hide the free text in %j: %j', async (path, from, apiVersion) => {
  const source = report([object('a', { apiVersion, forecast: forecast([change(path, { from })]) })]);
  for (const format of ['markdown', 'html'])
    expect(await render(source, format), format).not.toContain(VALUE);
  expect(await render(source, 'wide')).toContain(VALUE);
});

test.each([
  [...variable('WORKERS', '4817'), '4817'],
  [...key('timeout', '4817ms'), '4817ms'],
  [[...fieldPath('spec', 'containers'), keyedItem({ name: 'token-service' }), 'f:image'], VALUE, VALUE],
  [[...container, 'f:image'], `library/${VALUE}@sha256:0f`, VALUE],
  [[...container, 'f:image'], `${VALUE}:1@sha256:0f`, VALUE],
  [fieldPath('spec', 'tls'), [{ secretName: VALUE }], VALUE],
  [fieldPath('spec', 'tolerations'), [{ key: VALUE }], VALUE],
])('every format shows %j: %j', async (path, value, text) => {
  for (const format of ['wide', 'markdown', 'html'])
    expect(await render(deleting(path, value), format), format).toContain(text);
});

test("a shared report keeps the server's reason, less the values that it quotes", async () => {
  for (const quoted of [`"${VALUE}"`, `core.EnvVar{Name:"A", Value:"${VALUE}"}`, `{"a":"${VALUE}"}`]) {
    const message = `spec.x: Invalid value: ${quoted}: field is immutable`;
    const text = await render(report([object('b', { status: 'failed', reason: message })]), 'markdown');
    expect(text).not.toContain(VALUE);
    expect(text).toContain('field is immutable');
  }
});

test('a value beside a path is hidden in any part of an object', () => {
  const subject = object('a', { extras: { list: [{ path: '.data.a', live: VALUE, wanted: { b: VALUE } }] } });
  expect(JSON.stringify(withoutValues(subject, 'free-form'))).not.toContain(VALUE);
});
