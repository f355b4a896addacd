import { beforeAll, describe, test } from 'vitest';
import { checkBlocked } from './blocked.js';
import { checkFix } from './fix.js';
import { checkForecast, checkMigrated, checkUndo, checkUnmigrated, rehearse } from './handover.js';
import { checkNow } from './now.js';
import { FILES, isForecastable, loadCases, servedCases } from './stage.js';

/** Declares the tests that play `cases`. The cluster's `{ server, api }` are not needed until they run. */
export function describeCases(cluster, cases = loadCases(), choose = servedCases) {
  let playable;
  beforeAll(async () => {
    playable = await choose(cluster.api, cases);
  });

  // Cases that share their flags share a rehearsal, which also shows that a run keeps its objects apart.
  const rehearsals = new Map();
  async function rehearsalOf(story) {
    const key = String(story.flags);
    const batch = handovers.filter((each) => playable.includes(each) && String(each.flags) === key);
    if (!rehearsals.has(key)) rehearsals.set(key, rehearse(cluster, batch));
    return (await rehearsals.get(key))[batch.indexOf(story)];
  }

  function testEach(title, stories, check) {
    if (stories.length === 0) return;
    describe.concurrent(title, () => {
      for (const story of stories) {
        test(story.name, ({ expect, skip }) => {
          skip(!playable.includes(story), 'this server is too old for its manifests');
          return check(cluster, story, expect);
        });
      }
    });
  }
  const onRehearsal = (check) => async (_, story, expect) => check(await rehearsalOf(story), expect);

  const casesOf = (files) => cases.filter(({ file }) => files.includes(file));
  const [handovers, blocked, now] = [FILES.handover, FILES.blocked, FILES.now].map(casesOf);
  const pruning = handovers.filter(({ gone, becomes }) => gone || becomes);
  testEach('fails without a migration', pruning, checkUnmigrated);
  testEach('comes out right after a migration', handovers, checkMigrated);
  testEach('is put back by undo', handovers, onRehearsal(checkUndo));
  testEach('is forecast exactly', handovers.filter(isForecastable), onRehearsal(checkForecast));
  testEach('is diagnosed by check, and cured by its remedy', blocked, checkBlocked);
  testEach('comes out right at once with --now', now, checkNow);
  testEach('is cured by one run of fix', casesOf(FILES.fix), checkFix);
}
