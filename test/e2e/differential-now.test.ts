import { generateHistory } from '../support/histories/now/generate.js';
import { checksFor, tally } from '../support/histories/now/judge.js';
import { play } from '../support/histories/now/play.js';
import { describeHistories } from '../support/histories/suite.js';

describeHistories({
  // 225 keeps a default on the evidence of an old annotation. In 376, Helm's record omits a defaulted list key.
  // 290 empties a list that Git declares; 431, 447 and 593, a map that it declares as `{}`.
  // In 879 and 977 a default follows an edited image. 1483 brings a default that was not there.
  // Nobody owns the declared `{}` of 20179 and 21036. In 21014 a second run meets a kept annotation that Git has dropped.
  // In 21054 and 30758 a probe's handler and a variable can go only with the next apply.
  // In 30829 a hand edit has overwritten a value of an applier that has no time.
  seeds: '1-60,225,290,376,431,447,593,879,977,1483,20179,21014,21036,21054,30182,30297,30758,30829,31524',
  generate: generateHistory,
  play,
  checksFor,
  tally,
  shares: { 'outcome: migrated': 0.6, 'equal to its twin': 0.55 },
  reaches: [
    ...['flux', 'argo-server-side', 'argo-client-side', 'helm-3', 'helm-4'].map(
      (name) => `values deleted under ${name}`,
    ),
    'moved between deployers: migrated',
    'equal to its twin',
    'emptied a map that no apply can empty',
  ],
});
