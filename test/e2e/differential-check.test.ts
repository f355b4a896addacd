import { generateHistory } from '../support/histories/check/generate.js';
import { checksFor, tally } from '../support/histories/check/judge.js';
import { play } from '../support/histories/check/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  // In 381 the server makes a dropped map null, and refuses that; in 972 and 1011, an emptied list.
  // In 403 and 1141 a live manager holds a dropped item. In 783 a dropped value comes back as a default.
  seeds: '1-80,381,403,783,972,1011,1141,100001-100040',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  shares: { 'verdict passes': 0.3, remedies: 0.3 },
  reaches: [
    'verdict passes',
    'inferred',
    'deployer pipeline',
    'deployer terraform',
    'remedy for conflict',
    'remedy for refused',
    'remedy for stuck',
    'no remedy: a live manager',
  ],
});
