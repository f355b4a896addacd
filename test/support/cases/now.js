// The check of a case whose leftovers fieldmend deletes itself.
import { contentOf } from '../changes.js';
import { expectOutcome, unmetExpectations } from './outcome.js';
import { stageCases } from './stage.js';

export async function checkNow(cluster, story, expect) {
  const { args, objects, succeed } = await stageCases(cluster, [story]);
  const [{ read, reconcile }] = objects;
  const migrate = async () =>
    (await succeed('migrate', ...args, '--now', '--wait', '0', '--yes', '-o', 'json')).json;
  const before = await read();

  const { summary, objects: reports } = await migrate();
  const after = await read();
  expectOutcome(expect, story, before, after);

  expect((await migrate()).summary).toMatchObject({ scanned: 1, migrated: 0, failed: 0 });
  expect(await read(), 'after a second run').toEqual(after);

  if (story.settled) {
    expect(reports[0].forecast.later).toBeUndefined();
    expect(contentOf(await reconcile({ dryRun: true })), 'after the next apply').toEqual(contentOf(after));
  }

  if (story.later) {
    const reconciled = await reconcile({ dryRun: true });
    expect(unmetExpectations({ becomes: story.later }, reconciled), 'after the next apply').toEqual([]);
  }

  if (summary.migrated > 0) await succeed('undo', '--restore-values', '--yes');
  expect(contentOf(await read()), 'after an undo').toEqual(contentOf(before));
}
