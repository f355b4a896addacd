import { mayHaveBeenDefault } from '../compare/index.js';
import type { Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { has, hasWithin, isEmpty, setOf } from '../model/fieldset/set.js';
import { lastAppliedManifest } from '../model/object/last-applied.js';
import type { Guard } from './guard.js';

export const changedDefaultGuard = {
  name: 'changed-default',
  holds: 'A default that would come back different, and that no manifest ever declared',
  reason: 'the server once filled it in, and would now fill in another value',
  recognises: ({ hasOtherDefault }) => hasOtherDefault === true,
  byForecast({ live, leftovers, ownUpdates, trustsManifest }, { changes }) {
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
        (!trustsManifest || mayHaveBeenDefault(live, path)),
    );
  },
} as const satisfies Guard;
