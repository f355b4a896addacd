import { expect } from 'vitest';

function hasNothingToDelete(report) {
  expect(report, 'a report').toBeDefined();
  const { status, reason, forecast, fields, differences = [] } = report;
  expect(status, reason).not.toBe('failed');
  const lost = (forecast?.changes ?? []).filter(({ bookkeeping }) => !bookkeeping);
  // What a guard holds back or a run defers has still been taken for unwanted.
  const unwanted = fields.filter((field) => field.class !== 'shared' && !field.bookkeeping);
  const findings = [
    ...lost.map(({ path, to }) => `${to === undefined ? 'deletes' : 'changes'} ${path}`),
    ...unwanted.map((field) => `${field.path} is ${field.class}, to ${field.action}`),
  ];
  findings.push(...differences.filter(({ attention }) => attention).map((each) => JSON.stringify(each)));
  if (findings.length > 0) throw new Error(findings.join('; '));
}

export function checksFor({ history, reports }) {
  return Object.fromEntries(
    Object.entries(reports).map(([stage, report]) => [
      `${history.name}: ${stage} finds nothing`,
      () => hasNothingToDelete(report),
    ]),
  );
}

export function tally({ history, git = '', reports }, count) {
  for (const [stage, report] of Object.entries(reports)) {
    const outcome = report?.status === 'skipped' ? `skipped as ${report.reason}` : 'judged';
    count(`${history.name}: ${stage} ${outcome}`);
  }
  count('a merge', git.includes('<<:'));
  count('an alias', / \*a\d/.test(git));
  count('a float as a key', /^ *(3\.14\d+|1\.10):/m.test(git));
  count('a blank protocol', git.includes('protocol: ""'));
  count('a blank namespace', /^ {2}namespace: ""/m.test(git));
}
