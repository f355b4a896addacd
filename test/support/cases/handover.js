// The checks of a case that a plain `migrate` and the next reconcile must solve.
import { isDeepStrictEqual } from 'node:util';
import { changesBetween } from '../changes.js';
import {
  expectAsForecast,
  expectNoSecrets,
  expectOutcome,
  expectSameContent,
  unmetExpectations,
} from './outcome.js';
import { stageCases } from './stage.js';

export async function checkUnmigrated(cluster, story, expect) {
  const [object] = (await stageCases(cluster, [story])).objects;
  if (story.refusal) await expect(object.reconcile()).rejects.toThrow(new RegExp(story.refusal));
  else expect(unmetExpectations(story, await object.reconcile())).not.toEqual([]);
}

export async function checkMigrated(cluster, story, expect) {
  const { args, objects, home, succeed } = await stageCases(cluster, [story]);
  const [{ read, reconcile }] = objects;
  const before = await read();

  const first = await succeed('migrate', ...args, '--yes');
  const migrated = await read();
  expectSameContent(expect, migrated, before);
  if (story.untouched) expect(migrated).toEqual(before);

  const second = await succeed('migrate', ...args, '--yes', '-o', 'json');
  expect(await read(), 'after a second run').toEqual(migrated);
  expect(second.json.summary).toMatchObject({ scanned: 1, fixable: 0, migrated: 0, failed: 0 });

  expectOutcome(expect, story, before, await reconcile());
  expectNoSecrets(expect, story, [first, second], home);
}

/** Previews, migrates, undoes, migrates again and reconciles. Resolves to each object as it was at each stage. */
export async function rehearse(cluster, stories) {
  const { args, objects, succeed } = await stageCases(cluster, stories);
  const readAll = () => Promise.all(objects.map(({ read }) => read()));

  const before = await readAll();
  const preview = await succeed('migrate', ...args, '--dry-run', '--all', '-o', 'json');
  const previewed = await readAll();
  await succeed('migrate', ...args, '--yes');
  const migrated = await readAll();
  if (!isDeepStrictEqual(migrated, before)) await succeed('undo', '--yes');
  const undone = await readAll();
  await succeed('migrate', ...args, '--yes');
  const reconciled = await Promise.all(objects.map(({ reconcile }) => reconcile().catch((error) => error)));

  return objects.map(({ story, ref }, index) => ({
    story,
    ref,
    report: preview.json.objects.find(({ kind, name }) => kind === ref.kind && name === ref.name),
    before: before[index],
    previewed: previewed[index],
    migrated: migrated[index],
    undone: undone[index],
    reconciled: reconciled[index],
  }));
}

export function checkUndo({ story, ref, before, migrated, undone }, expect) {
  expectSameContent(expect, migrated, before);
  expectSameContent(expect, undone, before);
  if (story.gone) expect(migrated.metadata.managedFields).not.toEqual(before.metadata.managedFields);

  // An entry at a removed version would break every apply again, so it stays relabelled.
  const removed = story.setup.find((step) => step.removeVersion)?.removeVersion;
  const expected = before.metadata.managedFields.map((entry) =>
    removed && entry.apiVersion.endsWith(`/${removed}`) ? { ...entry, apiVersion: ref.apiVersion } : entry,
  );
  expect(undone.metadata.managedFields).toEqual(expected);
}

export function checkForecast({ report, before, previewed, migrated, reconciled }, expect) {
  expect(previewed, 'after a dry run').toEqual(before);
  if (reconciled instanceof Error) throw reconciled;
  const wasWritten = !isDeepStrictEqual(migrated, before);
  expect(report.status === 'fixable', `${report.status}, so written`).toBe(wasWritten);
  if (wasWritten) expectAsForecast(expect, report.forecast, before, reconciled);
  else expect([...(report.forecast?.changes ?? []), ...changesBetween(before, reconciled)]).toEqual([]);
}
