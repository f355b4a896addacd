import type { ObjectRef } from '../model/object/object.js';
import { printable } from '../model/text/printable.js';
import { objectAsShown, renderObject } from '../report/formats/render.js';
import { AUTHORS, dayOf, describeResult } from '../report/index.js';
import type { Choices, Reply, Reviewer } from '../run/migrate/dialogue.js';
import { choosableFields, reviseChoices, type Choice } from './field-choices.js';
import { terminalOf } from './output.js';
import type { Presenter } from './present.js';
import type { ProgressLine } from './progress.js';
import { ask } from './prompt.js';

const KEYS = new Map<string, { answer: Reply; help: string }>([
  ['y', { answer: 'fix', help: 'fix this object' }],
  ['n', { answer: 'skip', help: 'skip this object' }],
  ['e', { answer: 'choose', help: 'choose which fields are removed, and see the forecast again' }],
  ['a', { answer: 'all', help: 'fix this object and all the rest' }],
  ['q', { answer: 'quit', help: 'quit; what is fixed stays fixed' }],
]);
const HELP = [...[...KEYS].map(([key, { help }]) => `${key} - ${help}`), '? - print this help'].join('\n');

/** An object that was fixed, with what was chosen for it. */
export interface Fixed {
  object: ObjectRef;
  choices: Choices;
}

/** The dialogue of `fix`, in the manner of `git add -p`. All of it is on stderr. */
export function terminalReviewer(
  progress: ProgressLine,
  { view, invocation }: Presenter,
): Reviewer & { fixed: Fixed[] } {
  const fixed: Fixed[] = [];
  const say = (text: string) => {
    progress.clear();
    process.stderr.write(`${text}\n`);
  };
  return {
    fixed,
    show(result) {
      say(`\n${renderObject(describeResult(result, invocation), terminalOf(process.stderr), view)}`);
    },

    async ask({ index, total }) {
      const message = `(${index + 1}/${total}) Fix this object [${[...KEYS.keys(), '?'].join(',')}]?`;
      for (;;) {
        const typed = await ask<string>({ type: 'input', message });
        if (typed === undefined) return 'quit';
        const key = KEYS.get(typed.trim().toLowerCase());
        if (key) return key.answer;
        say(HELP);
      }
    },

    async choose(result, chosen) {
      const fields = choosableFields(describeResult(result, invocation));
      if (fields.length === 0) {
        say('There is nothing to choose: no field of this object can be removed.');
        return chosen;
      }
      const choices = fields.map((choice) => ({
        name: labelOf(choice),
        short: printable(choice.field.path),
        value: choice.field.path,
        checked: choice.pruned,
      }));
      const toPrune = await ask<string[]>({
        type: 'checkbox',
        message: 'Fields to remove:',
        choices,
        loop: false,
        pageSize: 15,
      });
      return toPrune ? reviseChoices(chosen, fields, toPrune) : chosen;
    },

    tell(result, choices) {
      const object = describeResult(result, invocation);
      if (object.status === 'migrated') fixed.push({ object, choices });
      const { kind, name, status, reason } = objectAsShown(object, view);
      const outcome =
        { migrated: 'fixed', failed: `failed: ${reason ?? ''}` }[status as string] ?? 'nothing to write';
      say(printable(`${kind}/${name}: ${outcome}`));
    },
  };
}

function labelOf({ field }: Choice): string {
  const notes = [
    field.class === 'blocked' ? 'in the way of the apply' : field.by && AUTHORS[field.by],
    field.manager,
    field.since && dayOf(field.since),
    field.rule && `guard: ${field.rule}`,
  ];
  return printable(`${field.path} (${notes.filter(Boolean).join(', ')})`);
}
