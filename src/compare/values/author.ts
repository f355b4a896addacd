// Whom a live value is put down to, where a manifest has its path. Owning a value does not show that the deployer wrote
// it: `fix` gives the deployer a changed value, so that its next apply can reset that.
import type { Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { hasWithin } from '../../model/fieldset/set.js';
import type { Json } from '../../model/json/value.js';
import { printEntries } from '../../model/ownership/entry.js';
import { authorOf } from '../difference.js';
import type { By } from '../managers.js';
import { ownerOf, type Owner } from '../owners.js';
import type { Subject } from '../subject.js';
import type { Wanted } from '../wanted.js';
import { isStoredFormOf, withStoredData } from './spelling.js';
import type { Mismatch } from './walk.js';

export interface Authorship {
  by: By;
  owner?: Owner;
  /** When that manager last wrote, where its entry is no longer on the object. */
  since?: string;
}

/** The manager that an earlier run took the value from, if the deployer has not written since. */
export function earlierAuthor(path: Path, subject: Subject): Authorship | undefined {
  const claims = (subject.earlierClaims ?? []).filter(({ fields }) => hasWithin(fields, path));
  const authors = printEntries(claims).map((entry) => ({
    owner: ownerOf(entry, subject),
    since: entry.time,
  }));
  const author = authors.find(({ owner }) => !['deployer', 'controller'].includes(owner.by));
  return author && { ...author, by: author.owner.by };
}

/**
 * Whether the live value is one that the deployer has sent. Undefined where no record has the path.
 * With `mayHaveDefaults`, maps in the live value may have more keys than were sent.
 */
export function isAsDeployed(
  { path, live }: Mismatch,
  { deployed }: Wanted,
  mayHaveDefaults: boolean,
): boolean | undefined {
  const sent = deployed
    .map((manifest) => resolve(withStoredData(manifest), path))
    .filter((value) => value !== undefined);
  // An empty string leaves the choice to the server.
  const matches = (value: Json) =>
    (mayHaveDefaults && value === '') || isStoredFormOf(live, value, path, mayHaveDefaults);
  return sent.length > 0 ? sent.some(matches) : undefined;
}

/** Who wrote a value that is not what the deployer sent. Where only the deployer owns it, no record may be left. */
export function otherAuthor(path: Path, owners: readonly Owner[], subject: Subject): Authorship {
  const others = owners.filter(({ by }) => by !== 'deployer');
  if (others.length > 0) return authorOf({ path, kind: 'changed', owners: others });
  return earlierAuthor(path, subject) ?? { by: 'nobody' };
}
