import { qualifiedKind } from '../model/object/object.js';
import type { Report } from '../report/index.js';
import type { FixResult } from '../run/migrate/fix.js';
import { POLICY_FLAGS, retype, step } from './next-steps.js';

interface Batch {
  namespace?: string;
  objects: string[];
  /** The `--keep` and `--take` words for each kind. */
  choices: Map<string, string[]>;
}

/**
 * The `migrate` commands that repeat a session's choices. There are as few as can be: one command has
 * one namespace, and its field flags apply to every object of their kind.
 */
export function replayCommands(done: FixResult['done'], flags: Record<string, unknown>): Report['next'] {
  const batches: Batch[] = [];
  for (const { object, choices } of done) {
    const { kind, namespace, name } = object;
    const words = (['keep', 'take'] as const).flatMap((flag) =>
      choices[flag].flatMap((path) => [`--${flag}`, `${kind}:${path}`]),
    );
    const fits = (batch: Batch) =>
      (!namespace || !batch.namespace || batch.namespace === namespace) &&
      (batch.choices.get(kind) ?? words).join('\0') === words.join('\0');
    const batch: Batch = batches.find(fits) ?? { objects: [], choices: new Map() };
    if (!batches.includes(batch)) batches.push(batch);
    batch.namespace ??= namespace;
    batch.objects.push(`${qualifiedKind(object).toLowerCase()}/${name}`);
    batch.choices.set(kind, words);
  }
  return batches.map(({ namespace, objects, choices }) =>
    step(
      'Repeat on another cluster',
      'migrate',
      ...objects,
      ...(namespace ? ['-n', namespace] : []),
      ...retype(flags, [...POLICY_FLAGS, 'now']),
      ...[...choices.values()].flat(),
    ),
  );
}
