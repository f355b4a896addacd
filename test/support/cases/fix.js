// The check of a case that one run of `fix` must cure.
import { contentOf } from '../changes.js';
import { expectAsForecast, expectOutcome, expectSameContent } from './outcome.js';
import { stageCases } from './stage.js';

export async function checkFix(cluster, story, expect) {
  const { args, gitFile, objects, run, succeed } = await stageCases(cluster, [story]);
  const [{ read, reconcile }] = objects;
  const source = story.noSource ? [] : ['--source', gitFile];
  async function fix(flag) {
    const { code, json, stderr } = await run(
      'fix',
      ...args,
      ...source,
      '--wait',
      '0',
      flag,
      '--all',
      '-o',
      'json',
    );
    expect(code, stderr + JSON.stringify(json?.objects)).toBe(0);
    return json;
  }
  const before = await read();

  const [preview] = (await fix('--dry-run')).objects;
  expect(await read(), 'after a dry run').toEqual(before);
  const {
    summary,
    objects: [report],
  } = await fix('--yes');
  const fixed = await read();
  expect(report.forecast).toEqual(preview.forecast);
  if (story.untouched) expect(fixed).toEqual(before);

  expect((await fix('--yes')).summary).toMatchObject({ migrated: 0, failed: 0 });
  expect(await read(), 'after a second run').toEqual(fixed);

  if (!story.atOnce) expectSameContent(expect, fixed, before);
  const after = story.atOnce ? fixed : await reconcile();
  expectOutcome(expect, story, before, after);
  if (!story.atOnce) expectAsForecast(expect, report.forecast, before, after);
  const managers = after.metadata.managedFields.map(({ manager }) => manager);
  for (const manager of story.ownsNothing ?? []) expect(managers).not.toContain(manager);

  if (story.owns) expect(JSON.stringify(after.metadata.managedFields)).toContain(`"f:${story.owns}"`);

  if (story.atOnce && summary.migrated > 0) {
    await succeed('undo', '--restore-values', '--yes');
    expect(contentOf(await read()), 'after an undo').toEqual(contentOf(before));
  }
}
