import { LIVE_CONTROLLER } from '../author.js';
import { note, read } from '../batch.js';
import { DEPLOYERS } from '../deployers.js';
import { entriesOf, fieldsOf, isRefused } from '../inspect.js';
import { overlay } from '../../overlay.js';
import { refusal } from '../remote-object.js';

const DRY_RUN = { dryRun: 'All' };

/**
 * Notes each object `before` and once `checked`, the deployer's `last` step, and what its apply would make of the
 * object `unremedied`, or of nothing `afresh`. After a remedy, also the object `remedied` and `applied`; with
 * none, what the apply does `atBest`.
 */
export async function play(batch, all) {
  await note('last', all, stage);
  // A deployer that has no entry is not to be told from the object.
  const records = all.filter(({ last }) => last);
  await note('before', records, read);
  const source = batch.source('git.json', await note('git', records, nextManifest));
  async function check(stage, some) {
    for (const to of new Set(some.map(deployerToName))) {
      const args = ['check', source, '-n', batch.namespace, '--all', ...(to ? ['--to', to] : [])];
      await batch.report(
        stage,
        some.filter((record) => deployerToName(record) === to),
        args,
      );
    }
  }

  await check('check', records);
  await note('checked', records, read);
  await note('unremedied', records, (record) => apply(record, DRY_RUN));
  await note('afresh', records, createAfresh);

  const curable = records.filter(({ reports }) => reports.check?.remedy);
  for (const [flags, some] of groupByFlags(curable)) {
    const objects = some.map(({ reports }) => reports.check.remedy.args[1]);
    await batch.report('remedy', some, ['migrate', ...objects, ...JSON.parse(flags), '--yes']);
  }
  await note('remedied', curable, read);
  await check('recheck', curable);
  await note('applied', curable, apply);
  const incurable = records.filter(({ reports }) => reports.check?.hint && !reports.check.remedy);
  await note('atBest', incurable, applyAtBest);
}

/** An applier with no known name that owns less than half of an object looks like a patch, and the user must name it. */
function deployerToName({ history: { deployer }, before }) {
  const { manager, isInferred } = DEPLOYERS[deployer];
  if (!isInferred || (before.spec?.template?.spec?.containers?.[0].image && before.kind !== 'Job'))
    return undefined;
  const valuesOf = (test) =>
    new Set(
      fieldsOf(entriesOf(before, test))
        .filter(([top]) => top !== 'f:metadata' && top !== 'f:type')
        .map(String),
    ).size;
  const own = valuesOf((name) => name === manager);
  return own > 0 && own * 2 >= valuesOf(() => true) ? undefined : manager;
}

async function stage({ object, history: { steps, deployer } }) {
  await object.play(steps);
  const last = steps.findLast(({ verb, answer }) => verb === 'deploy' && !isRefused(answer));
  const { manager } = DEPLOYERS[deployer];
  return last &&
    entriesOf(object.latest, (name, { operation }) => name === manager && operation === 'Apply').length > 0
    ? last
    : undefined;
}

/** With no record, a label or annotation that only the deployer owns may be its own addition, so Git drops none. */
function nextManifest({ history: { deployer, git }, last, before }) {
  if (deployer === 'helm-4') return git;
  const others = entriesOf(
    before,
    (manager, { operation }) =>
      manager !== LIVE_CONTROLLER && !(manager === DEPLOYERS[deployer].manager && operation === 'Apply'),
  );
  const isShared = (map, key) =>
    others.some(({ fieldsV1 }) => fieldsV1['f:metadata']?.[`f:${map}`]?.[`f:${key}`]);
  const kept = ['labels', 'annotations'].flatMap((map) =>
    Object.entries(last.body.metadata[map] ?? {})
      .filter(([key]) => !isShared(map, key))
      .map(([key, value]) => ({ metadata: { [map]: { [key]: value } } })),
  );
  return [...kept, git].reduce(overlay);
}

const apply = ({ object, history, git }, query) =>
  DEPLOYERS[history.deployer].apply(object, git, query).catch(refusal);

/** Shows the server's defaults. */
function createAfresh({ object, git }) {
  const metadata = { ...git.metadata, name: `${git.metadata.name}-afresh` };
  return object.create('test-setup', { ...git, metadata }, DRY_RUN).catch(refusal);
}

/** The server's answer with every other field out of the way or in the deployer's hands. */
async function applyAtBest(record) {
  const { object, history, git, before } = record;
  const { resourceVersion, name, labels, annotations, finalizers } = before.metadata;
  const replacement = { ...git, metadata: { ...git.metadata, resourceVersion } };
  const replaced = await object.replace('test-setup', replacement, DRY_RUN).catch(refusal);
  if (isRefused(replaced)) return replaced;

  const { manager } = DEPLOYERS[history.deployer];
  await object.apply(manager, { ...before, metadata: { name, labels, annotations, finalizers } });
  for (const entry of entriesOf(before, (other) => other !== manager)) await object.forget(entry.manager);
  return apply(record, DRY_RUN);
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
