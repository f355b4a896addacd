import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import { FAIL_ON, failsOn } from '../src/cli/fail-on.js';
import {
  allFlag,
  failOnFlag,
  fileFlag,
  fleetFlags,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
  sourceFlag,
  writingFlags,
} from '../src/cli/flags.js';
import { afterScan } from '../src/cli/next-steps.js';
import { fleetOf, jobOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { scan } from '../src/run/scan/scan.js';

export default class Scan extends BaseCommand {
  static override summary = 'Audit ownership: find the fields that stale managers still own.';
  static override description =
    'Lists metadata only and writes nothing, so it is quick and sees no values. `diff` compares the values.';
  static override usage = 'scan [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [-f FILE]... [FLAGS]';
  static override examples = [
    { description: 'Every type, in every namespace:', command: 'fieldmend scan -A' },
    {
      description: 'Two types in one namespace, field by field:',
      command: 'fieldmend scan deploy,cm -n shop -o wide',
    },
    {
      description: 'Fail a CI job while anything is fixable or unchecked, and keep two reports:',
      command:
        'fieldmend scan -A --fail-on fixable,skipped --report markdown=audit.md --report json=audit.json',
    },
    {
      description: 'A saved dump, with no cluster:',
      command: 'kubectl get deploy -A -o json --show-managed-fields | fieldmend scan -f -',
    },
  ];

  static override strict = false;
  static override args = scopeArg;
  static override flags = {
    ...fileFlag,
    ...allFlag,
    now: {
      ...writingFlags.now,
      helpGroup: 'policy',
      summary: 'Judge as `migrate --now` would, so that client-side objects count as fixable.',
    },
    check: Flags.boolean({ summary: 'Exit 1 if anything is fixable.' }),
    strict: Flags.boolean({ dependsOn: ['check'], summary: 'With --check, also if anything needs review.' }),
    ...failOnFlag(FAIL_ON),
    ...outputFlag(),
    ...scopeFlags,
    ...policyFlags,
    ...sourceFlag,
    ...fleetFlags,
  };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Scan);
    const job = await jobOf(argv, flags);
    const presenter = new Presenter('scan', flags, this.progress);
    const check = flags.check || flags['fail-on'] !== undefined;
    if (flags.filename) {
      const { scanFiles } = await import('../src/run/scan/scan-files.js');
      await scanFiles(flags.filename, { ...job, check }, presenter);
    } else await scan(fleetOf(flags), job, presenter);
    const report = presenter.builder.build(true);
    await presenter.print({ ...report, next: afterScan(report, argv, flags) });
    const { fixable, review } = report.summary;
    const isFound = flags.check && fixable + (flags.strict ? review : 0) > 0;
    process.exitCode = exitCodeOf(report, failsOn(report, flags['fail-on']) || isFound);
  }
}
