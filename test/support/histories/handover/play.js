import { note, read, wasMigrated } from '../batch.js';
import { isRefused } from '../inspect.js';
import { overlay } from '../../overlay.js';
import { refusal } from '../remote-object.js';
import { isTargeted, TARGET } from './generate.js';
import { missedLeftovers } from './leftovers.js';

/**
 * Notes each object `before`, `migrated`, `rerun`, `reconciled` and `undone`, and what a reconcile would make of it
 * `unmigrated` and `afterwards`. A refused reconcile is an Error. Also notes the leftovers that were `missed`, and
 * what the server would make of the old values under Git's, `atBest`.
 */
export async function play(batch, records) {
  const reconcile = (query) => (record) => record.object.apply(TARGET, record.git, query).catch(refusal);
  const source = batch.source('git.json', await note('git', records, stage));
  const flags = records[0].history.flags.flatMap((flag) => (flag === '--source' ? [flag, source] : flag));
  const migrate = ['migrate', ...batch.scopeOf(records), '--yes', ...flags];

  await note('before', records, read);
  await note('unmigrated', records, reconcile({ dryRun: 'All' }));
  await batch.report('migrate', records, migrate);
  await note('migrated', records, read);
  await batch.report('rerun', records, migrate);
  await note('rerun', records, read);

  const written = records.filter(wasMigrated('migrate'));
  await batch.report('early', written, ['verify']);
  await note('reconciled', written, reconcile());
  await batch.report('late', written, ['verify']);
  const resultOf = (record) => record.reconciled ?? record.unmigrated;
  const applied = records.filter((record) => isTargeted(record) && !isRefused(resultOf(record)));
  await note('missed', applied, (record) => missedLeftovers(record, resultOf(record)));

  await note('atBest', written, ({ object, before, git }) => object.tryContent(overlay(before, git)));
  await batch.report('undo', written, ['undo', '--restore-values', '--yes']);
  await note('undone', written, read);
  await note('afterwards', written, reconcile({ dryRun: 'All' }));
}

/** Resolves to what Git holds. */
async function stage({ object, history: { steps, flags, git } }) {
  await object.play(steps);
  const applied = steps.findLast(({ as, answer }) => as === TARGET && !isRefused(answer))?.body;
  if (!applied) return git;
  if (flags.includes('--source')) {
    // A label or annotation that a source lacks may be one that the controller adds, so Git drops none.
    const { labels, annotations } = applied.metadata;
    return overlay({ metadata: { ...(labels && { labels }), ...(annotations && { annotations }) } }, git);
  }
  // Without a source, the forecast takes Git to be the last apply, and the controller to be at rest.
  await object.apply(TARGET, applied).catch(refusal);
  return applied;
}
