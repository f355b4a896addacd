import type { DryRuns } from '../forecast/index.js';
import { field, startsWith, type Path } from '../model/fieldset/path.js';
import { overlaps, setOf } from '../model/fieldset/set.js';
import { once } from '../model/memo.js';
import type { KubeObject } from '../model/object/object.js';
import { asSent, attemptApply, effectOn, type AttemptedApply } from './apply.js';
import { compareOwnership } from './ownership.js';
import type { Subject } from './subject.js';
import { findUnrecorded, type Unrecorded } from './unrecorded.js';
import {
  compareAsWritten,
  compareValues,
  type ValueComparison,
  type ValueDifference,
} from './values/values.js';
import { withDrawnChecksums, withVolatile } from './values/volatile.js';
import { lastHas, nextHas, nextValue } from './wanted.js';

/**
 * One object's differences, and what its next apply does. Every command reads these answers, so no two can disagree.
 * It takes no flags. Each answer is worked out once, when first asked for, so a command sends only the requests it needs.
 */
export class Inspection<Known extends Subject = Subject> {
  constructor(
    readonly subject: Known,
    readonly runs: DryRuns,
  ) {}

  /** Who owns each path, and what the deployer declares. */
  readonly ownership = once(() => compareOwnership(this.subject));

  /** The deployer's next apply as a dry run. Undefined without a manifest, and a deployer to apply it. */
  readonly apply = once(async (): Promise<AttemptedApply | undefined> => {
    const { next, deployer } = this.subject;
    return next && deployer.manager !== undefined ? attemptApply(this.subject, next, this.runs) : undefined;
  });

  private readonly asWritten = once(() => compareAsWritten(this.subject, this.ownership()));

  /** How the values differ from a fresh install. That takes no request where the two plainly agree. */
  readonly values = once(async (): Promise<ValueComparison> => {
    if (this.asWritten().every(isControllersNote))
      return { differences: this.asWritten(), checked: 'server' };
    return compareValues(this.subject, this.ownership(), this.runs);
  });

  /** An unowned replica count that is put down to a controller is among them only if it `isNamed` by the user. */
  async unrecorded(isNamed: (path: Path) => boolean): Promise<Unrecorded> {
    const { differences } = await this.values();
    const open = differences.filter(({ by, path }) => by !== 'controller' || isNamed(path));
    return findUnrecorded(this.subject, open, this.runs);
  }

  /** The declared values that are changed or missing. That takes no request where none seems to be. */
  async changedValues(): Promise<ValueDifference[]> {
    if (!this.asWritten().some(isDeclared)) return [];
    return (await this.differences()).differences.filter(isDeclared);
  }

  /** The differences that someone has made by hand, and that are gone `afterwards`. That takes no request where none seems to be. */
  async overwrittenIn(afterwards: KubeObject): Promise<ValueDifference[]> {
    const isLost = (each: ValueDifference) =>
      isMadeByHand(each, this.subject) && effectOn(each, this.subject, afterwards) === 'resets';
    return this.asWritten().some(isLost) ? (await this.values()).differences.filter(isLost) : [];
  }

  /** The declared values that each render draws anew. That takes no request. */
  async volatilePaths(): Promise<Path[]> {
    if (!this.subject.renderAgain) return [];
    const differences = await withVolatile(this.asWritten(), this.subject);
    return differences.flatMap(({ path, volatile }) => (volatile ? [path] : []));
  }

  /** `values`, each with what the next apply does about it. */
  readonly differences = once(async (): Promise<ValueComparison> => {
    const { live, next, deployer } = this.subject;
    const compared = await this.values();
    if (!next || deployer.manager === undefined) return compared;

    // `cpu: 0.5` is stored as `500m`. It is no other value, and yet it conflicts with whoever else owns the field.
    const respelled = this.asWritten().filter(
      ({ kind, path, owners }) =>
        kind === 'changed' &&
        deployer.unforced &&
        !deployer.clientSide &&
        owners.some(({ by }) => by !== 'deployer') &&
        !compared.differences.some((other) => startsWith(path, other.path)),
    );
    const all = [...compared.differences, ...respelled];
    if (all.length === 0) return compared;
    const attempt = this.setsNothing(all) ? undefined : await this.apply();
    const afterwards = attempt ? await this.resultOf(attempt) : live;
    const conflicts = setOf(attempt?.conflicts ?? []);

    const differences = all.flatMap((each): ValueDifference[] => {
      if (overlaps(conflicts, each.path)) return [{ ...each, nextApply: 'conflicts' }];
      if (respelled.includes(each)) return [];
      return [{ ...each, nextApply: afterwards && effectOn(each, this.subject, afterwards) }];
    });
    const marked = await withVolatile(differences, this.subject);
    return { ...compared, differences: await withDrawnChecksums(marked, this.subject) };
  });

  /** A server-side apply that brings no new value and drops none leaves the object as it is, so it need not be sent. */
  private setsNothing(differences: ValueDifference[]): boolean {
    const { next } = this.subject;
    const sent = { next: next && asSent(this.subject, next) };
    const isUnmentioned = ({ kind, path, dropped, atomic }: ValueDifference) =>
      kind === 'extra' &&
      !dropped &&
      !atomic &&
      !nextHas(sent, path) &&
      path.every((_, depth) => nextValue(this.subject, path.slice(0, depth + 1)) !== null);
    return !this.subject.deployer.clientSide && differences.every(isUnmentioned);
  }

  /** What the apply makes of the object, once its conflicts are out of the way. Undefined if the server will not say. */
  private async resultOf({ manifest, answer }: AttemptedApply): Promise<KubeObject | undefined> {
    const isConflict = answer.outcome === 'refused' && answer.isConflict;
    const forced = isConflict ? await this.runs.apply(manifest, this.subject.deployer.manager, true) : answer;
    return forced.outcome === 'accepted' ? forced.object : undefined;
  }
}

const isDeclared = ({ kind }: ValueDifference) => kind !== 'extra';

/** Such as a Deployment's revision. It is plainly no default, so the server need not be asked about it. */
function isControllersNote({ kind, by, path }: ValueDifference): boolean {
  return kind === 'extra' && by === 'controller' && path[0] === field('metadata');
}

/** Without a record of the last deploy, a value that nobody has written may just be new in the manifest. */
function isMadeByHand({ by, kind, path }: ValueDifference, subject: Subject): boolean {
  if (by === 'nobody') return kind !== 'extra' && lastHas(subject, path);
  return by !== 'deployer' && by !== 'former-deployer' && by !== 'controller';
}
