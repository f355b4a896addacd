// What must be true of an object for `--now` to pass it over, by the outcome that it reports. The evidence is the
// object's history and the server's answers. An outcome that is not listed is never right.
import { isDeepStrictEqual } from 'node:util';
import { EDITORS, LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import { declares, entriesOf, fieldsOf, isRefused, valueAt } from '../inspect.js';

export const GROUNDS = {
  failed: ({ unmigrated }) => isRefused(unmigrated),

  // A write that changed nothing leaves no entry.
  'skipped as unmanaged': ({ before, history }) => entriesBy(before, history.deployer).length === 0,

  // A former deployer still has an Apply entry, or wrote in the same second as its successor.
  'skipped as ambiguous'({ before, history: { deployer, former } }) {
    if (!former || DEPLOYERS[former].manager === DEPLOYERS[deployer].manager) return false;
    const times = entriesBy(before, deployer).map(({ time }) => time);
    return entriesBy(before, former).some(
      ({ operation, time }) => operation === 'Apply' || times.includes(time),
    );
  },

  // Only an Apply entry tells what Git declares, and somebody may have overwritten part of that since.
  'deferred as needs-source'({ before, history: { flags, deployer, former } }) {
    if (flags.includes('--source')) return false;
    const unrecorded = [deployer, former].filter((name) => name && !DEPLOYERS[name].keepsRecord);
    const writes = entriesOf(before, (manager) => manager !== LIVE_CONTROLLER);
    return unrecorded
      .flatMap((name) => entriesBy(before, name))
      .filter(({ operation }) => operation === 'Apply')
      .some((apply) => writes.some((write) => write !== apply && (!apply.time || write.time >= apply.time)));
  },

  // A hand edit has a declared field at another value than the last deploy gave it, or than the next will.
  'deferred as needs-deploy'({ before, unmigrated, last, git, history: { steps } }) {
    const deployed = steps.findLast(({ body }) => body === last).answer;
    const differs = (manifest, result, path) =>
      declares(manifest, path) && !isDeepStrictEqual(valueAt(before, path), valueAt(result, path));
    return fieldsOf(entriesOf(before, (manager) => [...EDITORS, 'kubectl'].includes(manager))).some(
      (path) => differs(last, deployed, path) || differs(git, unmigrated, path),
    );
  },
};

const entriesBy = (object, deployer) =>
  entriesOf(object, (manager) => manager === DEPLOYERS[deployer].manager);
