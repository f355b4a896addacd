import type { DryRuns } from '../forecast/index.js';
import type { Path } from '../model/fieldset/path.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { contentOf, type KubeObject } from '../model/object/object.js';
import { withStoredData } from '../model/ownership/aliases.js';
import { ownedFields, parseEntries } from '../model/ownership/entry.js';
import { hasGoType } from '../model/ownership/versions.js';
import type { Subject } from './subject.js';
import { FreshInstall } from './values/fresh-install.js';
import { render } from './values/render.js';
import { isStoredFormOf, isZero } from './values/spelling.js';
import { mismatchesBetween, type Mismatch } from './values/walk.js';
import { isChanging, nextHas } from './wanted.js';

/**
 * What a fresh install would store, and a client-side apply that has made `afterwards` of the object does not. Its patch
 * merges ports by number alone, and Helm sends nothing for a custom resource that it adopts.
 *
 * A value that the deployer has sent before, and that someone has changed since, is drift and is not among them.
 */
export async function leftOutOf(afterwards: KubeObject, subject: Subject, runs: DryRuns): Promise<Path[]> {
  const { live, next, last, deployer } = subject;
  if (!next) return [];
  const fields = ownedFields(parseEntries(afterwards.metadata.managedFields));
  const isLeftOut = ({ path, live: value, wanted }: Mismatch) => {
    if (isZero(wanted) || !nextHas(subject, path) || isBookkeeping(path, live.metadata)) return false;
    if (value === undefined) return true;
    // A list that is merged keeps the items of others, and a custom resource's is replaced whole.
    if (Array.isArray(value) && hasGoType(live.apiVersion)) return false;
    const isNew = deployer.adopts === true || (last !== undefined && isChanging(subject, path));
    return isNew && !isStoredFormOf(value, wanted, path, true);
  };
  const lacking = (wanted: KubeObject) =>
    mismatchesBetween(contentOf(afterwards), contentOf(wanted), fields, { splitsMaps: true }).filter(
      isLeftOut,
    );

  // The server respells and drops values, so its rendering has the last word. That takes a request, and is seldom needed.
  if (lacking(withStoredData(next)).length === 0) return [];
  const { object, checked } = await render(next, runs, new FreshInstall(next, runs), () => []);
  return checked === 'server' ? lacking(object).map(({ path }) => path) : [];
}
