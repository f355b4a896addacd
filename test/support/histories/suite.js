import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { range, seedsIn } from '../random.js';
import { api, server } from '../shared-server.js';
import { Batch } from './batch.js';
import { isRefused } from './inspect.js';
import { MACHINE_CRD } from './kinds/machine.js';

const BATCH_SIZE = 100;

const chosenSeeds = process.env.FIELDMEND_TEST_SEEDS;

/**
 * Declares the tests of generated histories, by default those of `seeds`.
 * - `generate(seed)` gives `{ seed, flags, ref, steps }`, and `play(batch, records)` fills in a record of each.
 * - `checksFor(record)` gives functions that throw, by name; `tally(record, count)` says what it exercised.
 * - Lest every check pass on nothing, `reaches` names the counts that must not be zero, and `shares` gives the least
 *   share of the histories that some counts must come to.
 */
export function describeHistories({ seeds, generate, play, checksFor, tally, reaches, shares }) {
  const histories = seedsIn(chosenSeeds ?? seeds).map(generate);
  const counts = {};
  const count = (what, amount = 1) => (counts[what] = (counts[what] ?? 0) + Number(amount));

  beforeAll(() => api.installCrd(MACHINE_CRD));
  afterAll(() => chosenSeeds && console.table(Object.fromEntries(Object.entries(counts).sort())));

  // Too many new Services at once time out on the server's address allocator.
  describe('generated histories', { concurrent: !chosenSeeds }, () => {
    for (const some of batchesOf(histories)) {
      const [{ seed, flags }] = some;
      test(`${some.length} from seed ${seed}, with ${flags.join(' ') || 'no flags'}`, async ({ task }) => {
        const records = await Batch.use({ server, api }, async (batch) => {
          const all = batch.recordsOf(some);
          await play(batch, all);
          return all;
        });
        const failures = records.flatMap(
          (record) => describeFailure(record, checksFor(record), task.file.name) ?? [],
        );
        count('histories', records.length);
        count('histories that fail a check', failures.length);
        for (const record of records) {
          count(`kind ${record.history.ref.kind}`);
          tally(record, count);
        }
        if (failures.length > 0) throw new Error(failures.join('\n\n'));
      });
    }
  });

  describe.runIf(histories.length >= seedsIn(seeds).length)('they are varied enough', () => {
    test.each(reaches)('to include %s', (what) => {
      expect(counts[what]).toBeGreaterThan(0);
    });
    test.each(Object.entries(shares))('for %s to make up at least %f of them', (what, share) => {
      expect(counts[what] / counts.histories).toBeGreaterThanOrEqual(share);
    });
  });
}

/** Those that share their flags can share the runs of fieldmend. */
function batchesOf(histories) {
  return [...new Set(histories.map(({ flags }) => flags))].flatMap((flags) => {
    const all = histories.filter((history) => history.flags === flags);
    const starts = range(0, Math.ceil(all.length / BATCH_SIZE) - 1).map((index) => index * BATCH_SIZE);
    return starts.map((start) => all.slice(start, start + BATCH_SIZE));
  });
}

/** The first check that the record fails, with the history behind it. */
function describeFailure(record, checks, file) {
  const { seed, steps } = record.history;
  for (const [check, run] of Object.entries(checks)) {
    try {
      run(record);
    } catch (error) {
      return [
        `Seed ${seed} fails "${check}": ${error.message}`,
        ...steps.map(({ as, verb, body, answer }) =>
          ['  -', as, verb, isRefused(answer) && '(refused)', JSON.stringify(body)].filter(Boolean).join(' '),
        ),
        `  Git holds ${JSON.stringify(record.git)}`,
        `  To repeat: FIELDMEND_TEST_SEEDS=${seed} npx vitest run ${file}`,
      ].join('\n');
    }
  }
  return undefined;
}
