import { typeAndName } from '../../../model/object/names.js';
import { printable } from '../../../model/text/printable.js';
import type { Report } from '../../model.js';

/** As `kubectl get -o name` prints them, so without a namespace. */
export function* renderNames({ command, objects }: Report): Iterable<string> {
  for (const object of objects) {
    if (command === 'diff' && object.status !== 'different') continue;
    yield `${printable(typeAndName(object))}\n`;
  }
}
