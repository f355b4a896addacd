import { generateHistory } from '../support/histories/handover/generate.js';
import { checksFor, tally } from '../support/histories/handover/judge.js';
import { play } from '../support/histories/handover/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  script: 'test:differential',
  seeds: '1-120',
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
