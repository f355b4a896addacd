import { writeFileSync } from 'node:fs';
import { note } from '../batch.js';
import { decode } from '../codec.js';
import { runProgram, yamlOf } from './installers.js';
import { schemaOf, withOddity } from './oddities.js';
import { oddYaml } from './yaml.js';

const TRIES = 8;

/** Installs each manifest, and asks fieldmend about it with and without that manifest. */
export async function play(batch, all) {
  await note('git', all, (record) => oddManifest(batch, record));
  const records = all.filter(({ git }) => git);
  const source = batch.pathOf('git.yaml');
  writeFileSync(source, yamlOf(records));

  const read = ['create', '--dry-run=client', '--validate=false', '-o', 'json', '-f', source];
  const meanings = (await runProgram(batch, batch.cluster.server.kubectl, read)).split(/(?<=^}\n)/m);
  for (const [index, record] of records.entries()) record.meaning = decode(meanings[index]);
  const { installer, flags } = all[0].history;
  await installer.install(batch, records);

  const scope = [...batch.scopeOf(records), ...flags, '--all'];
  const migrate = ['migrate', ...scope, '--now', '--take-edits', '--orphans', '--dry-run'];
  await batch.report('migrate', records, migrate);
  await batch.report('migrate --source', records, [...migrate, '--source', source]);
  await batch.report('diff', records, ['diff', ...scope]);
  await batch.report('diff --source', records, ['diff', ...scope, '--source', source]);
  await batch.report('fix', records, ['fix', ...scope, '--source', source, '--take-edits', '--dry-run']);
}

/** The YAML of a manifest with those oddities that the server takes. Undefined if it refuses even the plain one. */
async function oddManifest({ cluster }, { history: { author, installer, manifest }, object }) {
  const query = { dryRun: 'All', fieldValidation: installer.isStrict ? 'Strict' : 'Ignore' };
  const isAccepted = (candidate) =>
    object[installer.isServerSide ? 'apply' : 'create']('probe', candidate, query).then(Boolean, (error) => {
      if (![400, 422, 500].includes(error.status)) throw error;
      return false;
    });
  if (!(await isAccepted(manifest))) return undefined;

  const schema = await schemaOf(cluster.api, manifest);
  let odd = manifest;
  for (let tries = 0; tries < TRIES; tries++) {
    const candidate = withOddity(odd, schema, author);
    if (await isAccepted(candidate)) odd = candidate;
  }
  return oddYaml(odd, author);
}
