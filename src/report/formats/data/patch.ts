import { yamlText } from '../../../input/index.js';
import { fieldName, isItem } from '../../../model/fieldset/path.js';
import { stringifyJson } from '../../../model/json/text.js';
import { isSecret } from '../../../model/object/object.js';
import { printable } from '../../../model/text/printable.js';
import { count } from '../../../model/text/words.js';
import type { ObjectReport, Report } from '../../model.js';
import { isWritten, takeoversOf } from '../../totals.js';
import { isHiddenIn } from '../secret-values.js';
import { describeError, incompleteSentence, namesIn, UNCHECKED } from '../words.js';
import { canMerge, mergePatch, type Loss } from './merge-patch.js';

const HEADER = `# Keep those that belong in your manifests, and name this file under "patches:" in kustomization.yaml.
# Kustomize moves the list items that a patch names to the front: mind init containers and $(VAR) references.
# A Secret's values are never printed. Bookkeeping, such as the last-applied annotation, is left out.
`;

export function* renderPatches(report: Report): Iterable<string> {
  const names = namesIn(report);
  const which =
    report.command === 'diff'
      ? 'The live values that the manifests lack or contradict'
      : 'The values that the deployer would delete or reset after this migration';
  yield comment(`${which}, as strategic-merge patches.`);
  yield HEADER;
  if (report.command === 'scan')
    yield comment('A scan reads no values. Use "fieldmend migrate --dry-run -o patch".');
  if (report.errors.length > 0) yield comment(incompleteSentence(report));
  for (const error of report.errors) yield comment(`  ${describeError(error, names)}`);
  for (const object of report.objects.filter(({ status }) => status === 'failed')) {
    yield comment(`Incomplete: ${names.object(object)} failed: ${object.reason ?? ''}`);
  }

  let separator = '';
  for (const object of report.objects) {
    const all = lossesOf(object);
    const losses = all.filter(
      ({ path, from }) => !isSecret(object) && !isHiddenIn([object.namespace, object.name, path, from]),
    );
    const hidden = all.length - losses.length;
    if (hidden > 0)
      yield `\n${comment(`${names.object(object)}: ${count(hidden, 'value')} left out, as secret.`)}`;
    if (losses.length === 0) continue;
    const merged = losses.filter((loss) => canMerge(object, loss));
    yield `\n${merged.length > 0 ? separator : ''}${comment(names.object(object))}`;
    if (object.forecast?.checked === 'local') yield comment(`This is a ${UNCHECKED}.`);
    const target = object.lacksNamespace ? { ...object, namespace: undefined } : object;
    for (const loss of losses) if (!canMerge(object, loss)) yield* byHand(target, loss);
    if (merged.length === 0) continue;
    yield yamlText(mergePatch(target, merged));
    separator = '---\n';
  }
}

/** In the object's own order, and without what the manifest changes on purpose. */
function lossesOf(object: ObjectReport): Loss[] {
  const drift = (object.differences ?? [])
    .filter(({ attention, by }) => attention && by !== 'deployer')
    .map(({ path, elements, live, wanted }) => ({ path, elements, from: live, to: wanted }));
  const changes = isWritten(object) ? [...(object.forecast?.changes ?? []), ...takeoversOf(object)] : [];
  return [...drift, ...changes.filter(({ bookkeeping, byManifest }) => !bookkeeping && !byManifest)].flatMap(
    ({ from, ...loss }) => (from === undefined ? [] : { ...loss, from }),
  );
}

function comment(text: string): string {
  return `# ${printable(text)}\n`;
}

/** A value that no merge patch can carry, as a comment: where possible, a JSON patch to paste. */
function* byHand(
  { kind, name, namespace }: ObjectReport,
  { elements, path, from, to }: Loss,
): Iterable<string> {
  const appends = to === undefined && isItem(elements.at(-1));
  const fields = (appends ? elements.slice(0, -1) : elements).map(fieldName);
  if (!fields.every((field) => field !== undefined)) {
    yield comment(`A merge patch cannot carry this safely. Set it in the manifest itself:`);
    yield comment(`  ${path}: ${stringifyJson(from)}`);
    return;
  }
  const pointer = fields.map((field) => `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const operation = { op: 'add', path: appends ? `${pointer}/-` : pointer, value: from };
  yield comment(`A merge patch cannot carry ${path} safely. Add this under "patches:" instead:`);
  yield comment(`  - target: ${stringifyJson({ kind, name, namespace })}`);
  yield comment('    patch: |-');
  yield comment(`      ${stringifyJson([operation])}`);
}
