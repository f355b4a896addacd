import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { generateHistory } from '../support/histories/generate.js';
import { judge, summarize } from '../support/histories/judge.js';
import { MACHINE_CRD } from '../support/histories/kinds/machine.js';
import { playHistories } from '../support/histories/play.js';
import { api, server } from '../support/shared-server.js';

/** Such as `17` or `1-1000`. */
const chosenSeeds = process.env.FIELDMEND_TEST_SEEDS;
const range = (first, last = first) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

const histories = range(...(chosenSeeds ?? '1-120').split('-').map(Number)).map(generateHistory);

const played = [];
beforeAll(() => api.installCrd(MACHINE_CRD));
afterAll(() => chosenSeeds && console.table(summarize(played)));

// Too many new Services at once time out on the server's address allocator.
describe('generated histories come out as forecast', { concurrent: !chosenSeeds }, () => {
  for (const flags of new Set(histories.map((history) => history.flags))) {
    const batch = histories.filter((history) => history.flags === flags);
    const timeout = 180_000 + histories.length * 1000;

    test(`${batch.length} with ${flags.join(' ') || 'no flags'}`, { timeout }, async ({ expect }) => {
      const records = await playHistories(server, api, batch);
      played.push(...records);
      const failures = records.flatMap((record) => {
        const failure = judge(record);
        return failure ? describeFailure(failure, record) : [];
      });
      if (failures.length > 0) expect.fail(failures.join('\n\n'));
      // A batch in which nothing is pruned would pass every check.
      if (batch.length >= 10) expect(summarize(records)['changes forecast']).toBeGreaterThan(batch.length);
    });
  }
});

// A flag that no history answers to is not tested by them.
test.runIf(histories.length >= 120).each(['--keep', '--take', '--unprotect'])(
  '%s decides the fate of some field',
  (flag) => {
    expect(summarize(played)[`fields decided by ${flag}`]).toBeGreaterThan(0);
  },
);

function describeFailure({ check, message }, { history, git }) {
  return [
    `Seed ${history.seed} fails "${check}": ${message}`,
    ...history.steps.map(
      ({ as, verb, body, refused }) =>
        `  ${as} ${verb}${refused ? ' (refused)' : ''} ${JSON.stringify(body ?? '')}`,
    ),
    `  Git holds ${JSON.stringify(git)}`,
    `  To repeat: FIELDMEND_TEST_SEEDS=${history.seed} npm run test:differential`,
  ].join('\n');
}
