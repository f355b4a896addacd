import type { Risk } from '../../../guards/index.js';
import { groupBy } from '../../../model/group.js';
import { stringifyJson } from '../../../model/json/text.js';
import { count } from '../../../model/text/words.js';
import type { ObjectReport } from '../../model.js';
import { byRisk } from '../../totals.js';
import { appOf } from '../topics/topic.js';
import { riskTally } from '../words.js';
import type { Page } from './page.js';
import { heightOf } from './topics.js';

/** Once the blocks have taken this many lines, the less risky objects are only counted. */
const ROOM = 200;
export const NAMES_SHOWN = 5;

export interface Blocks {
  /** What an object's block is about, the riskiest first. */
  itemsOf: (object: ObjectReport) => readonly { risk: Risk }[];
  noun: string;
  /** Equal for objects whose blocks would differ only in their names. */
  likenessOf: (object: ObjectReport) => unknown;
  block: (first: ObjectReport, alike: ObjectReport[]) => Iterable<string>;
  heading: (app: string | undefined) => string;
}

/** A block for each object, the riskiest first and under its app. Objects that are alike share one. */
export function* blocksByApp(page: Page, objects: ObjectReport[], blocks: Blocks): Iterable<string[]> {
  const { itemsOf, noun, likenessOf, block, heading } = blocks;
  const groups = groupBy(
    byRisk(objects, (object) => itemsOf(object)[0]?.risk),
    (object) => (page.wide ? object : stringifyJson([appOf(object, page.names), likenessOf(object)])),
  );
  const shown: { app?: string; lines: string[] }[] = [];
  const rest: ObjectReport[][] = [];
  let room = page.wide ? Infinity : ROOM;
  for (const alike of groups.values()) {
    const [first] = alike;
    if (first && room > 0) {
      const [app, lines] = [appOf(first, page.names), [...block(first, alike)]];
      room -= heightOf(lines) + (app === shown.at(-1)?.app ? 0 : 2);
      shown.push({ app, lines });
    } else rest.push(alike);
  }

  for (const [app, members] of groupBy(shown, ({ app }) => app))
    yield [page.heading(heading(app)), ...members.flatMap(({ lines }) => lines)];
  if (rest.length === 0) return;
  const items = rest.flat().flatMap(itemsOf);
  const more = `${count(items.length, `more ${noun}`)} in ${count(rest.flat().length, 'object')}`;
  yield [page.prose(`And ${more} (${riskTally(items)}), which -o wide lists.`, { style: 'yellow' })];
}
