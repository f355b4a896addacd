import { isServerDefault } from '../compare/index.js';
import { deployerNamed } from '../deployers/index.js';
import { except, type Change, type Loss } from '../forecast/index.js';
import type { Write } from '../kube/index.js';
import { formatPath } from '../model/fieldset/path.js';
import {
  covers,
  difference,
  EMPTY,
  filter,
  hasWithin,
  isEmpty,
  leavesOf,
  setOf,
  type FieldSet,
} from '../model/fieldset/set.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import type { ObjectType } from '../model/object/object.js';
import {
  entriesById,
  entryId,
  KEEPER,
  ownedFields,
  parseEntries,
  type Entry,
} from '../model/ownership/entry.js';
import { withLastAppliedGivenTo } from '../model/ownership/undo.js';
import type { ObjectOutcome, ObjectResult, Reversal } from '../run/result.js';
import type { ObjectReport, OwnershipReport } from './model.js';

const WHY_LOST: Record<Loss['why'], string> = {
  secret: "a Secret's values are never recorded",
  unrecorded: 'its journal, from an older release, does not have the value',
  'set-since': 'it has been given another value since, which stays',
  'item-gone': 'the list item that held it is gone',
  'ruled-out': 'the server will not have it in the object as that is now',
  'object-gone': 'the object that had it has been deleted',
};

/** All that an undo writes to one object, and what it cannot put back. */
export function describeReversal(
  report: ObjectOutcome,
  reversal: NonNullable<ObjectResult['reversal']>,
): Partial<ObjectReport> {
  const { gone, write, pruned, restoresValues } = reversal;
  const real = <Each extends Change>(changes: Each[] = []) =>
    changes.filter(({ bookkeeping }) => !bookkeeping);
  const lost = real(pruned?.lost).map(({ path, why }) => ({ path: formatPath(path), why: WHY_LOST[why] }));
  const losses = restoresValues && lost.length > 0 && { notRestored: lost };
  if (gone) return { ...losses };

  const takeover = deployerNamed(report.target)?.takeover;
  const current = entriesById(parseEntries(write?.before));
  const after = parseEntries(write?.after);
  const regaining = after.filter(
    (entry) => !isEmpty(difference(entry.fields, current.get(entryId(entry))?.fields ?? EMPTY)),
  );
  const warnings = [
    takeover !== undefined &&
      exposesValues(
        report,
        regaining.filter((entry) => takeover.takes(entry, [])),
        after,
      ) &&
      `${takeover.by} takes kubectl* entries by itself, unguarded, and will prune their leftovers at its next reconcile. Suspend it first, or let it and then run undo --restore-values.`,
    !restoresValues &&
      real(pruned?.restored).length > 0 &&
      'Values have already been deleted. `undo --restore-values` puts them back.',
    ...(restoresValues ? [] : lost.map(({ path, why }) => `${path} cannot be put back: ${why}.`)),
  ].filter((warning) => warning !== false);
  return {
    ...losses,
    staleManagers: [...new Set(regaining.map(({ manager }) => manager))].sort(),
    ...(write && { ownership: describeOwnership(write, reversal) }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** The server takes each restored value from its owners, and gives it to fieldmend-kept. */
function describeOwnership(
  { before, after, values }: Write,
  { lastAppliedOwners = [] }: Reversal,
): OwnershipReport[] {
  const restored = setOf((values?.changes ?? []).filter((change) => 'to' in change).map(({ path }) => path));
  const written = parseEntries(after).map((entry) => ({
    ...entry,
    fields: filter(entry.fields, (path) => !covers(restored, path)),
  }));
  const keeper = { manager: KEEPER, operation: 'Update', apiVersion: '', fields: restored };
  const [was, is] = [parseEntries(before), withLastAppliedGivenTo(lastAppliedOwners, [...written, keeper])];
  const fieldsOf = (entries: Entry[], name: string) =>
    ownedFields(entries.filter(({ manager }) => manager === name));
  const beyond = (a: FieldSet, b: FieldSet) => leavesOf(difference(a, b)).map(formatPath);
  return [...new Set([...is, ...was].map(({ manager }) => manager))].sort().flatMap((manager) => {
    const [had, has] = [fieldsOf(was, manager), fieldsOf(is, manager)];
    const [gains, loses] = [beyond(has, had), beyond(had, has)];
    return gains.length + loses.length > 0 ? { manager, gains, loses } : [];
  });
}

/** Whether a controller that takes these entries over would then delete anything but bookkeeping and defaults. */
function exposesValues(type: ObjectType, taken: Entry[], entries: Entry[]): boolean {
  const held = ownedFields(except(entries, taken));
  return leavesOf(ownedFields(taken)).some(
    (path) => !hasWithin(held, path) && !isBookkeeping(path, {}) && !isServerDefault(type, path),
  );
}
