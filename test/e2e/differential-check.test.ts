import { generateHistory } from '../support/histories/check/generate.js';
import { checksFor, tally } from '../support/histories/check/judge.js';
import { play } from '../support/histories/check/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  script: 'test:differential:check',
  // In 381 the server makes a dropped map null, and refuses that.
  seeds: '1-80,381',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  reaches: [
    'verdict passes',
    'remedy for conflict',
    'remedy for refused',
    'remedy for stuck',
    'no remedy: a live manager',
  ],
});
