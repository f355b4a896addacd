// A fresh install has nothing to delete and no differences, whatever its manifest looks like.
import { freshInstalls } from '../support/histories/fresh/generate.js';
import { INSTALLERS } from '../support/histories/fresh/installers.js';
import { checksFor, tally } from '../support/histories/fresh/judge.js';
import { play } from '../support/histories/fresh/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  seeds: '1-105',
  generate: freshInstalls(INSTALLERS),
  play,
  checksFor,
  tally,
  shares: {},
  reaches: [
    ...Object.keys(INSTALLERS).flatMap((name) =>
      ['migrate --source', 'diff --source', 'fix'].map((stage) => `${name}: ${stage} judged`),
    ),
    ...['a merge', 'an alias', 'a float as a key', 'a blank protocol', 'a blank namespace'],
  ],
});
