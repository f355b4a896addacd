// The check of a case whose next apply may conflict, be refused, or leave a deletion behind.
import {
  expectAsForecast,
  expectNoSecrets,
  expectOutcome,
  expectSameContent,
  unmetExpectations,
} from './outcome.js';
import { stageCases } from './stage.js';

const REFUSALS = { conflict: 409, refused: 422 };

export async function checkBlocked(cluster, story, expect) {
  const { namespace, gitFile, flags, args, objects, home, run, succeed } = await stageCases(cluster, [story]);
  const [{ read, reconcile }] = objects;
  const { verdict, adviceOnly } = story;
  const check = () => run('check', gitFile, '-n', namespace, ...flags, '--all', '-o', 'json');
  const before = await read();

  // The server itself must bear the case out.
  const bare = reconcile({ dryRun: true });
  if (verdict in REFUSALS) await expect(bare).rejects.toMatchObject({ status: REFUSALS[verdict] });
  else expect(unmetExpectations(story, await bare).length > 0).toBe(verdict === 'stuck');

  const checked = await check();
  const [report] = checked.json.objects;
  expect(report).toMatchObject({ apply: { verdict } });
  expect(checked.code).toBe(verdict === 'passes' ? 0 : 1);
  expect(await read(), 'after the check').toEqual(before);
  if (verdict === 'passes' || adviceOnly) expect(report.remedy).toBeUndefined();
  if (verdict === 'passes') return expectOutcome(expect, story, before, await reconcile());

  expect(report.status).not.toBe('clean');
  if (adviceOnly) {
    expect(report.hint).toEqual(expect.any(String));
    const unblocked = await run('migrate', ...args, '--unblock', '--source', gitFile, '--yes', '-o', 'json');
    expect(unblocked.json.summary).toMatchObject({ scanned: 1, migrated: 0 });
    return expect(await read(), 'after --unblock').toEqual(before);
  }

  const remedied = await succeed(...report.remedy.args, '--yes', '-o', 'json');
  expectSameContent(expect, await read(), before);
  const rechecked = await check();
  expect(rechecked.json.objects).toMatchObject([{ apply: { verdict: 'passes' } }]);
  expect(rechecked.code).toBe(0);

  const after = await reconcile();
  expectOutcome(expect, story, before, after);
  expectAsForecast(expect, remedied.json.objects[0].forecast, before, after);
  expectNoSecrets(expect, story, [checked, remedied, rechecked], home);
}
