import { generateHistory } from '../support/histories/handover/generate.js';
import { checksFor, tally } from '../support/histories/handover/judge.js';
import { play } from '../support/histories/handover/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  // In 20011, orphans count towards a partial manifest, and must still do so in the second run.
  // In 20045, unowned labels are collateral, and must stay so.
  seeds: '1-120,1041,20011,20045,21900',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  shares: { 'status migrated': 0.8, 'undo must be exact': 0.6 },
  reaches: [
    'changes forecast',
    'rollouts forecast',
    'undo must be exact',
    'fields decided by --keep',
    'fields decided by --take',
    'fields decided by --unprotect',
  ],
});
