import { isItem } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { overlaps, type FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { OMITTED, REDACTED } from '../model/object/redact.js';
import { resolvesEither } from '../model/ownership/aliases.js';
import { mapChanges, type Change, type Forecast } from './changes.js';

/** What a forecast was made from, as far as that bears on what may be stored of it. */
export interface ForecastBasis {
  /** The deployer's next manifest. */
  next: KubeObject;
  /** The paths whose ownership the write changes. */
  moved: FieldSet;
  /** The paths at which the write clears a conflict, so that the next apply can overwrite a value. */
  conflicts: FieldSet;
}

/**
 * The forecast as a journal has it: what `undo` and `verify` need, and no value that has yet to be deployed, since that
 * may be a new password. Of what the manifest sets by itself, only changes at the paths that the run moved are listed.
 */
export function withoutComingValues(forecast: Forecast, { next, moved, conflicts }: ForecastBasis): Forecast {
  function record(change: Change): Change[] {
    const { byManifest, ...own } = change;
    const { path } = change;
    if (!('to' in change)) return [change];
    // A default is in no manifest. A list item, or a part of one that the manifest is not seen to have, may be.
    const item = path.slice(0, path.findLastIndex(isItem) + 1);
    const isComing = resolvesEither(next, path) || (byManifest === true && !resolves(next, item));
    if (isComing && byManifest && !overlaps(moved, path)) return [];
    // The run is what lets the apply overwrite a value that was in conflict.
    const recorded = overlaps(conflicts, path) ? own : change;
    return [
      change.to !== REDACTED && (isComing || change.bookkeeping) ? { ...recorded, to: OMITTED } : recorded,
    ];
  }
  // What fieldmend writes itself is made from the live object alone.
  return { ...mapChanges(forecast, record), ...(forecast.now && { changes: forecast.changes }) };
}
