import { note, read } from '../batch.js';
import { DEPLOYERS } from '../deployers.js';
import { isRefused } from '../inspect.js';
import { refusal } from '../remote-object.js';

const DRY_RUN = { dryRun: 'All' };

/**
 * Notes each object `before` and once `checked`, the deployer's `last` step, and what its apply would make of the
 * object `unremedied`, or of nothing `afresh`. After a remedy, also the object `remedied` and `applied`.
 */
export async function play(batch, all) {
  await note('last', all, stage);
  // A deployer that has never applied is not to be told from the object.
  const records = all.filter(({ last }) => last);
  const source = batch.source('git.json', await note('git', records, ({ history }) => history.git));
  const check = ['check', source, '-n', batch.namespace, '--all'];

  await note('before', records, read);
  await batch.report('check', records, check);
  await note('checked', records, read);
  await note('unremedied', records, (record) => apply(record, DRY_RUN));
  await note('afresh', records, createAfresh);
  await note(
    'replaced',
    records.filter(({ unremedied }) => isRefused(unremedied)),
    replace,
  );

  const curable = records.filter(({ reports }) => reports.check?.remedy);
  for (const [flags, some] of groupByFlags(curable)) {
    const objects = some.map(({ reports }) => reports.check.remedy.args[1]);
    await batch.report('remedy', some, ['migrate', ...objects, ...JSON.parse(flags), '--yes']);
  }
  await note('remedied', curable, read);
  await batch.report('recheck', curable, check);
  await note('applied', curable, apply);
}

async function stage({ object, history: { steps } }) {
  await object.play(steps);
  return steps.findLast(({ verb, answer }) => verb === 'deploy' && !isRefused(answer));
}

const apply = ({ object, history, git }, query) =>
  DEPLOYERS[history.deployer].apply(object, git, query).catch(refusal);

/** Shows the server's defaults. */
function createAfresh({ object, git }) {
  const metadata = { ...git.metadata, name: `${git.metadata.name}-afresh` };
  return object.create('test-setup', { ...git, metadata }, DRY_RUN).catch(refusal);
}

/** What would be left with every other field handed over. If even that is refused, the manifest is at fault. */
function replace({ object, git, before }) {
  const metadata = { ...git.metadata, resourceVersion: before.metadata.resourceVersion };
  return object.replace('test-setup', { ...git, metadata }, DRY_RUN).catch(refusal);
}

/** A remedy is `migrate`, its object and then its flags. */
function groupByFlags(records) {
  const groups = new Map();
  for (const record of records) {
    const flags = JSON.stringify(record.reports.check.remedy.args.slice(2));
    groups.set(flags, [...(groups.get(flags) ?? []), record]);
  }
  return groups;
}
