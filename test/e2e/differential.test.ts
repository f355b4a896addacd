import { generateHistory } from '../support/histories/handover/generate.js';
import { checksFor, tally } from '../support/histories/handover/judge.js';
import { play } from '../support/histories/handover/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  script: 'test:differential',
  // In 20011, orphans count towards a partial manifest, and must still do so in the second run.
  // In 20045, unowned labels are collateral, and must stay so.
  seeds: '1-120,20011,20045',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  reaches: [
    'changes forecast',
    'rollouts forecast',
    'undo must be exact',
    'fields decided by --keep',
    'fields decided by --take',
    'fields decided by --unprotect',
  ],
});
