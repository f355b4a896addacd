import type { Guard } from './guard.js';

// These follow from the comparison itself: from the entries, and from the deployer's settings.

export const unclearGuard = {
  name: 'unclear',
  holds:
    "A pod's `serviceAccount`, where only a manifest could tell whether the deployer declares the account or blanks it",
  reason: 'only a manifest can tell whether the pods would lose their account, so pass it with --source',
  temporary: true,
} as const satisfies Guard;

export const otherVersionGuard = {
  name: 'other-version',
  holds: "A claim made at another API version, whose path does not exist at the deployer's",
  reason: "it has no counterpart at the deployer's API version",
  fixed: true,
} as const satisfies Guard;

export const optedOutGuard = {
  name: 'opted-out',
  holds: "What the deployer's own settings ignore",
  reason: "the deployer's own settings say to leave it",
  fixed: true,
} as const satisfies Guard;
