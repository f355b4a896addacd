import { note, read, wasMigrated } from '../batch.js';
import { decode, encode } from '../codec.js';
import { DEPLOYERS } from '../deployers.js';
import { isRefused } from '../inspect.js';
import { refusal } from '../remote-object.js';

export const TWIN = '-twin';

/**
 * Notes each object `before`, `deleted`, `rerun` and `undone`, and what a reconcile would make of it `unmigrated`
 * and `reconciled`. An object that was not passed over gets a `twin` with the same past, which is handed over instead,
 * really `reconciled`, and `settled` by one more apply.
 */
export async function play(batch, all) {
  const records = await stage(all);
  const flags = all[0].history.flags.filter((flag) => flag !== '--source');
  const sourceOf = (some) => [
    '--source',
    batch.source(
      'git.json',
      some.map(({ git }) => git),
    ),
  ];
  const sourceIfGiven = (some) => (all[0].history.flags.includes('--source') ? sourceOf(some) : []);
  const migrate = (some, ...more) => ['migrate', ...batch.scopeOf(some), '--yes', '--all', ...flags, ...more];
  const now = migrate(records, '--now', '--wait', '0', ...sourceIfGiven(records));

  const journal = batch.pathOf('now.jsonl');
  await batch.report('now', records, [...now, '--journal', journal]);
  await note('deleted', records, read);
  await batch.report('rerun', records, now);
  await note('rerun', records, read);

  const written = records.filter(wasMigrated('now'));
  await note('reconciled', records, reconcile);
  await batch.report('undo', written, ['undo', journal, '--restore-values', '--yes']);
  await note('undone', written, read);

  const twins = await note(
    'twin',
    records.filter(wasDealtWith),
    ({ history }) => batch.recordsOf([twinOf(history)])[0],
  );
  await stage(twins);
  const serverSide = twins.filter((twin) => !deployerOf(twin).isClientSide);
  await batch.report('handover', serverSide, migrate(serverSide, ...sourceIfGiven(serverSide)));
  // A client-side deployer takes no handover until it applies server-side.
  for (const { manager } of Object.values(DEPLOYERS).filter(({ isClientSide }) => isClientSide)) {
    const some = twins.filter((twin) => !serverSide.includes(twin) && deployerOf(twin).manager === manager);
    await batch.report('handover', some, migrate(some, '--to', manager, ...sourceOf(some)));
  }
  await note('reconciled', twins, (twin) => reconcile(twin, {}));
  await note('settled', twins, reconcile);
}

/** Migrated, or found to have nothing to delete. Any other outcome has to be justified. */
export function wasDealtWith({ reports: { now } }) {
  return ['migrated', 'clean', 'review'].includes(now.status) && !now.deferred;
}

const deployerOf = ({ history }) => DEPLOYERS[history.deployer];

/** Resolves to the records whose deployer has really taken over. */
async function stage(all) {
  await note('last', all, async ({ object, history: { steps, deployer } }) => {
    await object.play(steps);
    return steps.findLast(({ as, answer }) => as === deployer && !isRefused(answer))?.body;
  });
  const records = all.filter(({ last }) => last);
  await note(
    'git',
    records,
    ({ history: { flags, next }, last }) => (flags.includes('--source') && next) || last,
  );
  await note('before', records, read);
  await note('unmigrated', records, reconcile);
  return records;
}

/** Forced and server-side for every deployer, so that an object and its twin get the same. */
const reconcile = (record, query = { dryRun: 'All' }) =>
  deployerOf(record)
    .apply(record.object, record.git, { force: true, ...query })
    .catch(refusal);

function twinOf({ steps, ...history }) {
  const { name } = history.ref.metadata;
  const text = encode({ ...history, steps: steps.map(({ as, verb, body }) => ({ as, verb, body })) });
  return decode(text.replaceAll(`"${name}"`, `"${name}${TWIN}"`));
}
