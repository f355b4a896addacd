import type { Guard } from './guard.js';

// The planner finds these two by itself, from the entries' versions and from the deployer's settings.

export const otherVersionGuard = {
  name: 'other-version',
  holds: "A claim made at another API version, whose path does not exist at the deployer's",
  reason: "it has no counterpart at the controller's API version",
  fixed: true,
} as const satisfies Guard;

export const optedOutGuard = {
  name: 'opted-out',
  holds: "What the deployer's own settings ignore",
  reason: "the deployer's own settings say to leave it",
  fixed: true,
} as const satisfies Guard;
