import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/model/json/text.js';
import { folderWith, read } from '../input/helpers.js';
import { mustRun } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { server } from '../support/shared-server.js';

const SCALARS =
  `y Y yes YES yEs n N no No on ON off Off true True TRUE tRue ~ null Null NULL nil 0 -0 +1 007 0644 -0644
  0o17 0O17 08 0.5 .5 -.5 5. 1e3 1E-3 1e 1_000 _1 1_ 0x1f 0X1F -0x1f 0xg 0b11 -0b11 0b2 1:30 1:30:00 1.2.3 1,000 12e4567
  9223372036854775807 -9223372036854775808 2024-01-02 2024-01-02T03:04:05Z 2024-1-2 = 100m 1Gi . + 0. 00 0_8
  1e17 1e21 -0.0 9223372036854775809 123456789012345678901234567890 0x1ffffffffffffffff 1_0.5 3.14159265358979`.split(
    /\s+/,
  );

const KEYS =
  `3.14159265358979 1.0 1.10 1e3 1e6 100000.5 1234567.0 16777217.0 0.0001 0.00001 -2.50 1e39 -1e39 1e-60 089 0x1f
  20240102.1 123456789012345678901234567890 9223372036854775807 0.30000000000000004 +.5 1_0.0 "1.10" off`.split(
    /\s+/,
  );

const manifest = `apiVersion: example.com/v1
kind: Widget
metadata: {name: a, labels: {a: b}}
scalars:
${SCALARS.map((text) => `- ${text}`).join('\n')}
keys: {yes: a, 0644: b, 2024-01-02: c, 1.5: d}
twice: {a: 1, a: 2}
base: &base {a: 1, b: 2}
merged: {<<: [*base, {b: 3, c: 4}], a: 5}
oddKeys:
${KEYS.map((text) => `- ${text}: block\n- {${text} : flow}`).join('\n')}
mergedLater: &later
  a: 0
  7: x
  b:
  <<: [{7: y}, *base, {b: 3, c: 4}]
  c: 5
mergedTwice: {<<: {a: 8, d: 9}, d: 1, <<: *later, "<<": text}
mergedBetween: {a: 3, <<: *base, b: 4, a: 5}
mergedInList:
- env: []
  <<: {env: [{name: A}], 1.10: b}
tagged: [!!str 1, !!int "2", !!float 3, !!binary aGk=, !other text]
folded: >-
  a
  b

  c
kept: |+
  a

quoted: "a\\
  b \\x41\\u00e9\\e"
`;

test('YAML means what it means to kubectl', async () => {
  const file = join(folderWith({ 'a.yaml': manifest }), 'a.yaml');
  const env = cliEnvironment({ kubeconfig: server.kubeconfig });
  const args = ['label', '--local', '--overwrite', '-f', file, 'a=b', '-o', 'json'];
  const { stdout } = await mustRun(server.kubectl, args, { env });
  expect(await read(manifest)).toEqual([parseJson(stdout)]);
});
