import { typeAndName } from '../model/object/names.js';
import { shellCommand } from '../model/text/shell.js';
import type { Report } from '../report/index.js';
import { APP_SOURCE_FLAGS, CLUSTER, POLICY_FLAGS, retype, step } from './next-steps.js';
import type { Fixed } from './reviewer.js';

interface Batch {
  namespace?: string;
  to?: string;
  objects: string[];
  /** The `--keep` and `--take` words for each kind. */
  choices: Map<string, string[]>;
}

const PURPOSE = 'Repeat these choices without questions';

/**
 * The `fix --yes` commands that repeat the user's choices. There are as few as can be: one command has one namespace
 * and one `--to`, and its field flags apply to every object of their kind.
 */
export function replayCommands(done: readonly Fixed[], flags: Record<string, unknown>): Report['next'] {
  const batches: Batch[] = [];
  for (const { object, choices } of done) {
    const { kind, namespace } = object;
    const words = (['keep', 'take'] as const).flatMap((flag) =>
      choices[flag].flatMap((path) => [`--${flag}`, `${kind}:${path}`]),
    );
    const fits = (batch: Batch) =>
      (!namespace || !batch.namespace || batch.namespace === namespace) &&
      batch.to === choices.to &&
      (batch.choices.get(kind) ?? words).join('\0') === words.join('\0');
    const batch: Batch = batches.find(fits) ?? { to: choices.to, objects: [], choices: new Map() };
    if (!batches.includes(batch)) batches.push(batch);
    batch.namespace ??= namespace;
    batch.objects.push(typeAndName(object));
    batch.choices.set(kind, words);
  }
  return batches.map(({ namespace, to, objects, choices }) => {
    const chosen = [...(to === undefined ? [] : ['--to', to]), ...[...choices.values()].flat(), '--yes'];
    if (flags.deploy)
      return {
        purpose: `${PURPOSE}: run this again with \`${shellCommand([...objects, ...chosen])}\` after \`fix\``,
      };
    const given = retype(flags, [
      ...POLICY_FLAGS,
      ...APP_SOURCE_FLAGS,
      'now',
      'wait',
      'allow-unchecked',
      ...CLUSTER,
    ]);
    return step(PURPOSE, 'fix', ...objects, ...(namespace ? ['-n', namespace] : []), ...given, ...chosen);
  });
}
