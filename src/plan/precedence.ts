import { collateralGuard, type Rule } from '../guards/index.js';
import type { Override } from '../policy/index.js';
import type { Decision } from './plan.js';

export type Fate = Pick<Decision, 'action' | 'rule' | 'ifDefault' | 'explicit'>;

/** What speaks for and against taking a value that the deployer does not declare. */
interface Grounds {
  override?: Override;
  fixedRule?: Rule;
  /** The value stays with another owner, so its parts must too. */
  stays: boolean;
  bookkeeping?: true;
  pathRule?: Rule;
  /** One that goes by owners or by the forecast. */
  otherRule?: Rule;
  isDefault: boolean;
}

/** The first row that applies decides. With none, the value is taken. */
const PRECEDENCE: ((grounds: Grounds) => Fate | false | undefined)[] = [
  ({ override }) => override === 'keep' && { action: 'keep', explicit: true },
  ({ fixedRule }) => fixedRule && { action: 'keep', rule: fixedRule },
  ({ stays }) => stays && { action: 'keep', rule: collateralGuard.name },
  ({ override }) => override === 'take' && { action: 'take', explicit: true },
  ({ bookkeeping }) => bookkeeping && { action: 'take' },
  ({ otherRule, pathRule }) => otherRule && { action: 'keep', rule: pathRule ?? otherRule },
  ({ pathRule, isDefault }) => pathRule && isDefault && { action: 'take', ifDefault: true },
  ({ pathRule }) => pathRule && { action: 'keep', rule: pathRule, ifDefault: true },
];

export function judge(grounds: Grounds): Fate {
  return PRECEDENCE.map((row) => row(grounds)).find(Boolean) || { action: 'take' };
}
