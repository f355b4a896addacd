// What must be true of a case's object, however it got there.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LAST_APPLIED } from '../api.js';
import { changesBetween, comparableChanges, contentOf, replacesPods } from '../changes.js';
import { valueAt, withoutPaths } from './paths.js';
import { manifestsOf } from './stage.js';

export function expectOutcome(expect, story, before, after) {
  const { gone = [], becomes = {}, mayChange = [], stillOwns = [] } = story;
  for (const path of gone) expect(valueAt(before, path), `${path} at first`).toBeDefined();
  expect(unmetExpectations(story, after)).toEqual([]);
  const free = [...gone, ...Object.keys(becomes), ...mayChange, `.metadata.annotations.${LAST_APPLIED}`];
  expect(withoutPaths(contentOf(after), free)).toEqual(withoutPaths(contentOf(before), free));
  for (const name of stillOwns) expect(after.metadata.managedFields.map((e) => e.manager)).toContain(name);
}

export function unmetExpectations({ gone = [], becomes = {} }, object) {
  return [...gone.map((path) => [path, undefined]), ...Object.entries(becomes)]
    .map(([path, expected]) => ({ path, expected, actual: valueAt(object, path) }))
    .filter(({ expected, actual }) => !isDeepStrictEqual(expected, actual));
}

export function expectSameContent(expect, actual, expected) {
  expect(contentOf(actual)).toEqual(contentOf(expected));
  expect(actual.metadata.generation).toBe(expected.metadata.generation);
}

export function expectAsForecast(expect, forecast, before, after) {
  const comparable = (changes) => comparableChanges(changes, before.kind);
  expect(comparable(forecast.changes)).toEqual(comparable(changesBetween(before, after)));
  expect(forecast).toMatchObject({ checked: 'server', rollout: replacesPods(before, after) });
}

/** Neither in what the runs printed nor in the files that they left in `home`. */
export function expectNoSecrets(expect, story, results, home) {
  const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'utf8'));
  const written = [...results.flatMap(({ stdout, stderr }) => [stdout, stderr]), ...files].join('\n');
  for (const value of manifestsOf(story).flatMap(({ stringData = {} }) => Object.values(stringData))) {
    expect(written).not.toContain(value);
    expect(written).not.toContain(Buffer.from(value).toString('base64'));
  }
}
