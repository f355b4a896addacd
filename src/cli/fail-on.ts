import { isBlocked, isKept, type Report } from '../report/index.js';

/** Nobody deploys these, or someone has said to leave them, so they are no gap in an audit. */
const SKIPPED_ON_PURPOSE = ['unmanaged', 'untracked', 'ignored', 'opted-out'];

/** How many of each finding a report has. */
const FINDINGS = {
  fixable: ({ summary }: Report) => summary.fixable,
  review: ({ summary }: Report) => summary.review,
  skipped: ({ skipped }: Report) =>
    Object.entries(skipped).reduce(
      (sum, [reason, objects]) => sum + (SKIPPED_ON_PURPOSE.includes(reason) ? 0 : objects),
      0,
    ),
  kept: ({ objects }: Report) => objects.reduce((sum, { fields }) => sum + fields.filter(isKept).length, 0),
  failing: ({ failing, objects }: Report) => failing.length + objects.filter(isBlocked).length,
  expired: ({ expired }: Report) => expired.length,
};

type FailOn = keyof typeof FINDINGS;

/** For `inventory`. An object that a keep rule or a keep mark accepts does not count. */
export const FINDING_STANDINGS = ['contested', 'left-behind', 'unmanaged'] as const;
type FindingStanding = (typeof FINDING_STANDINGS)[number];

export const FAIL_ON = Object.keys(FINDINGS) as FailOn[];

/** Whether the report has any of the findings. It says which on stderr, where a CI log ends. */
export function failsOn(report: Report, names: readonly (FailOn | FindingStanding)[] = []): boolean {
  const sizeOf = (name: FailOn | FindingStanding) =>
    name in FINDINGS
      ? FINDINGS[name as FailOn](report)
      : report.objects.filter(({ standing, status }) => standing === name && status === 'review').length;
  const found = [...new Set(names)]
    .map((name) => [name, sizeOf(name)] as const)
    .filter(([, size]) => size > 0);
  if (found.length > 0)
    process.stderr.write(`--fail-on found: ${found.map(([name, size]) => `${size} ${name}`).join(', ')}\n`);
  return found.length > 0;
}
