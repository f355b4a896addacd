import { fieldName, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { has, hasWithin, isEmpty, setOf } from '../model/fieldset/set.js';
import { lastAppliedManifest } from '../model/object/last-applied.js';
import type { Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { Guard } from './guard.js';

export const changedDefaultGuard = {
  name: 'changed-default',
  holds: 'A default that would come back different, and that no manifest ever declared',
  reason: 'the server once filled it in, and would now fill in another value',
  recognises: ({ hasOtherDefault }) => hasOtherDefault === true,
  byForecast({ live, leftovers, ownUpdates, command }, { changes }) {
    const resets = setOf(
      changes.filter((change) => 'from' in change && 'to' in change).map(({ path }) => path),
    );
    const lastApplied = isEmpty(resets) ? undefined : lastAppliedManifest(live);
    const wasNeverDeclared = (path: Path) =>
      has(ownUpdates, path) || (lastApplied !== undefined && !resolves(lastApplied, path));
    return leftovers.filter(
      (path) =>
        hasWithin(resets, path) &&
        wasNeverDeclared(path) &&
        (command === 'migrate' || mayHaveBeenDefault(live, path)),
    );
  },
} as const satisfies Guard;

/** Defaults that the server derives from another field, and does not derive again when that field changes. */
const DERIVED = [
  ...['imagePullPolicy', 'targetPort', 'policyTypes', 'selector', 'serviceAccount', 'hostPort'],
  ...['completions', 'podReplacementPolicy', 'listKind', 'singular'],
];

/** What older API versions filled in. An object that was created through one still has these. */
const FORMER: Record<string, Json[] | undefined> = {
  revisionHistoryLimit: [2, 2147483647],
  progressDeadlineSeconds: [2147483647],
  maxSurge: [1],
  maxUnavailable: [1],
  type: ['OnDelete'],
  failurePolicy: ['Ignore'],
  matchPolicy: ['Exact'],
  timeoutSeconds: [30],
  preserveUnknownFields: [true],
};

/** Whether the server could ever have filled in the live value. A custom resource's defaults change with its CRD. */
export function mayHaveBeenDefault(live: KubeObject, path: Path): boolean {
  const name = fieldName(path.at(-1)) ?? '';
  if (!isBuiltIn(live.apiVersion) || DERIVED.includes(name)) return true;
  const isOfProbe = fieldName(path.at(-2))?.endsWith('Probe') === true;
  return (
    !isOfProbe && Object.hasOwn(FORMER, name) && FORMER[name]?.includes(resolve(live, path) ?? null) === true
  );
}
