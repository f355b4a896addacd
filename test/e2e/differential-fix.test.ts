// After `fix --take-edits` and a deploy, an object is as a fresh install, apart from what others own or a guard holds.
import { generateHistory } from '../support/histories/fix/generate.js';
import { checksFor, tally } from '../support/histories/fix/judge.js';
import { play } from '../support/histories/fix/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  seeds: '1-80',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  shares: { fixed: 0.6, 'compared with a fresh install': 0.6 },
  reaches: ['deleted now', 'handed over', 'unblocked', 'deployer terraform', 'deployer helm-3'],
});
