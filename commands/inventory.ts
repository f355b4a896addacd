import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import { failsOn, FINDING_STANDINGS } from '../src/cli/fail-on.js';
import {
  allFlag,
  baselineFlag,
  failOnFlag,
  fleetFlags,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
} from '../src/cli/flags.js';
import { afterInventory } from '../src/cli/next-steps.js';
import { baselineOf, fleetOf, jobOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { inventory } from '../src/run/inventory/inventory.js';

export default class Inventory extends BaseCommand {
  static override summary = 'List who deploys what, and what nobody does.';

  static override description =
    'Counts the objects of each release, app and other deployer, and names those that are contested, left behind or unmanaged. Compares no values, and writes nothing.';

  static override usage = 'inventory [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [--app APP] [FLAGS]';

  static override examples = [
    { description: 'The whole cluster:', command: 'fieldmend inventory -A' },
    {
      description: 'Fail a CI job on anything that was made by hand or left behind:',
      command: 'fieldmend inventory -n shop --fail-on unmanaged,left-behind',
    },
  ];

  static override strict = false;
  static override args = scopeArg;

  static override flags = {
    ...allFlag,
    ...failOnFlag(FINDING_STANDINGS),
    ...baselineFlag,
    ...outputFlag(),
    ...scopeFlags,
    config: policyFlags.config,
    ...fleetFlags,
  };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Inventory);
    const earlier = await baselineOf(flags.baseline, 'inventory');
    const presenter = new Presenter('inventory', { ...flags, earlier }, this.progress);
    await inventory(fleetOf(flags), await jobOf(argv, flags), presenter);

    const report = presenter.builder.build(true);
    await presenter.print({ ...report, next: afterInventory(report, argv, flags) });
    process.exitCode = exitCodeOf(report, failsOn(report, flags['fail-on']));
  }
}
