// How one of two deployers lets go of the objects that both have, without deleting them.
import { fieldPath } from '../../model/fieldset/path.js';
import { groupBy } from '../../model/group.js';
import { stringifyJson } from '../../model/json/text.js';
import { getIn } from '../../model/json/value.js';
import { objectWords, typeAndName } from '../../model/object/names.js';
import { refOf, type KubeObject, type ManagedFieldsEntry } from '../../model/object/object.js';
import { MOVER } from '../../model/ownership/entry.js';
import { someOf } from '../../model/text/words.js';
import type { App } from '../apps/app.js';
import type { Occasion } from '../apps/deletion.js';
import { releaseNamedBy } from '../helm/recorded.js';
import { deployerNamed, DEPLOYERS } from '../list.js';
import { entriesBy, writtenAt, type Lister, type Listings } from './listings.js';

/** The objects that `loser` has in common with `winner`, which wrote them last. */
export interface Contest {
  winner: Lister;
  loser: Lister;
  objects: KubeObject[];
}

export interface WayOut {
  hint: string;
  /** The arguments of each kubectl command that takes the step, and the context, if that is not the objects' own. */
  commands: string[][];
  hub?: string;
}

/** The one that wrote the object last comes first. An app that has found it as it wants it counts from its own creation. */
export function byLastWrite(rivals: Lister[], live: KubeObject): Lister[] {
  const rank = (lister: Lister) => [
    Number(!lister.app?.notApplied?.(live)),
    Number(lister.hasDeployed(live)),
    Math.max(writtenAt(lister, live) ?? 0, lister.app?.createdAt ?? 0),
    lister.app?.createdAt ?? 0,
  ];
  const compare = (a: number[], b: number[]) => b.map((each, at) => each - (a[at] ?? 0)).find(Boolean) ?? 0;
  return rivals.toSorted((a, b) => compare(rank(a), rank(b)));
}

/** The mark that would stop the lister from deleting the object, unless the object has that. */
export function missingKeepMark(lister: Lister, live: KubeObject): string | undefined {
  const mark = lister.keepMark(live, 'deploy', 'removal');
  const has = Object.entries(live.metadata.annotations ?? {}).some((pair) => pair.join('=') === mark);
  return has ? undefined : mark;
}

/** The objects must share a namespace. The manager is fieldmend's, since Flux would delete an annotation that is kubectl's. */
export function wordsToMark(objects: KubeObject[], mark: string): string[] {
  const namespace = objects[0]?.metadata.namespace;
  return [
    'annotate',
    ...objects.map((each) => typeAndName(refOf(each))),
    ...(namespace ? ['-n', namespace] : []),
    ...[mark, '--overwrite', `--field-manager=${MOVER}`],
  ];
}

/** `own` are all the live objects of the loser, or undefined if those could not be read. */
export function wayOutOfContest(contest: Contest, own: KubeObject[] | undefined, listings: Listings): WayOut {
  const { winner, loser, objects } = contest;
  const it = pronounFor(objects);
  if (!objects.every((each) => winner.hasDeployed(each)))
    return {
      hint: `${winner.title} and ${loser.title} both list ${it}, and neither has deployed ${it}. Deploy the one that is to keep ${it}, and run this again.`,
      commands: [],
    };

  const [deployer, pair] = [deployerNamed(loser.stated.manager), `${winner.title} wrote ${it} last`];
  const hasWritten =
    loser.release !== undefined || objects.some((each) => entriesBy(deployer, each).length > 0);
  if (!hasWritten)
    return {
      hint: `${pair}, and ${loser.title} lists ${it} too, but has not deployed ${it}. To go on with a move, sync that and run this again. Otherwise remove ${it} from its source.`,
      commands: [],
    };

  const staying = own?.filter((each) => !listings.hasLost(loser, each));
  const step =
    (staying?.length === 0 && letGoOfAll(loser, own ?? [], listings)) || letGoOfSome(contest, staying);
  return { ...step, hint: `${pair}. ${threatOf(loser, objects)} ${step.hint}` };
}

const pronounFor = (objects: KubeObject[]) => (objects.length > 1 ? 'them' : 'it');

function threatOf(loser: Lister, objects: KubeObject[]): string {
  const { title, app, release } = loser;
  const it = pronounFor(objects);
  const deletes = (occasion: Occasion) =>
    objects.some((each) => loser.whyItStays(each, occasion) === undefined);
  if (objects.every((each) => app?.notApplied?.(each)))
    return `${title} still tracks ${it}, and its next prune would delete ${it}.`;
  const occasions = [
    deletes('removal') && (app ? 'when it is deleted' : 'at an uninstall'),
    deletes('deploy') && (release ? `at an upgrade that drops ${it}` : `once its source drops ${it}`),
  ].filter(Boolean);
  const threat =
    occasions.length > 0 ? `delete ${it} ${occasions.join(', or ')}` : `take ${it} back if it applied again`;
  return `${title} still lists ${it}, and would ${threat}.`;
}

const ALL_MOVED = 'All of its objects have moved.';

function letGoOfAll(loser: Lister, own: KubeObject[], listings: Listings): WayOut | undefined {
  const { app } = loser;
  if (!app) {
    const words = listings.wordsToForget(loser, own);
    return (
      words && {
        hint: `${ALL_MOVED} Do not uninstall it, but have Helm forget it, with its history:`,
        commands: [words],
      }
    );
  }

  const { steps, patch, deletion = '' } = app.standDown;
  const parent = parentOf(app, listings);
  if (parent)
    return {
      hint: `${ALL_MOVED} ${parent} deploys the ${app.kind}, and would revert a live change. So in Git, ${patch ? `${steps}, and once that is live, ` : ''}remove it.`,
      commands: [],
    };
  if (!patch)
    return {
      hint: `${ALL_MOVED} Now delete the ${app.kind}${deletion}. That deletes none of them.`,
      commands: [],
    };
  const words = ['patch', ...objectWords(refOf(app.object)), '--type', 'merge', '-p', stringifyJson(patch)];
  return {
    hint: `${ALL_MOVED} Before you delete the ${app.kind}, ${steps}:`,
    commands: [words],
    hub: app.hub,
  };
}

/** What makes the app again, or reverts a change to it. */
function parentOf({ object, hub }: App, listings: Listings): string | undefined {
  const owner = object.metadata.ownerReferences?.[0];
  if (owner) return `${owner.kind} ${owner.name}`;
  const [lister] = hub === undefined ? listings.listing(object) : [];
  const isMarked = DEPLOYERS.some((each) => each.appNamedBy?.(object) && entriesBy(each, object).length > 0);
  return (
    lister?.title ?? (hub !== undefined && (isMarked || releaseNamedBy(object)) ? 'Another app' : undefined)
  );
}

function letGoOfSome({ loser, objects }: Contest, staying: KubeObject[] | undefined): WayOut {
  const unmarked = objects.filter((each) => missingKeepMark(loser, each) !== undefined);
  const groups = groupBy(
    unmarked,
    (each) => `${each.metadata.namespace ?? ''} ${missingKeepMark(loser, each) ?? ''}`,
  );
  const commands = Array.from(groups.values(), (alike) =>
    wordsToMark(alike, (alike[0] && missingKeepMark(loser, alike[0])) ?? ''),
  );

  const rest = staying?.length
    ? `Only ${loser.title} deploys ${someOf(staying, 3, ({ kind, metadata }) => `${kind}/${metadata.name}`)}. `
    : '';
  const caution = loser.release
    ? ' If the new deployer uses the same chart, change only a copy. An uninstall ignores that mark.'
    : '';
  const it = pronounFor(objects);
  if (objects.every((each) => loser.app?.notApplied?.(each)))
    return { hint: `Mark ${it} to be kept:`, commands };
  const removal = loser.release ? `drop ${it} from the chart and upgrade` : `remove ${it} from its source`;
  const hint =
    commands.length > 0
      ? `Mark ${it} to be kept, then ${removal}.${caution} To mark ${it}:`
      : `The keep mark is set, so now ${removal}.${caution}`;
  return { hint: rest + hint, commands };
}

/** The keep marks of a move that is over, as kubectl names an annotation to remove. They would stop a prune that is meant. */
export function spentMarksOn(live: KubeObject, { apps }: Listings, [lister]: Lister[]): string[] {
  const entry = live.metadata.managedFields?.find(({ manager }) => manager === MOVER);
  if (
    !entry ||
    !lister ||
    apps.unreadable.length > 0 ||
    apps.appsListing(live).some((app) => app !== lister.app)
  )
    return [];
  const isShared = (key: string) =>
    live.metadata.managedFields?.some((other) => other !== entry && ownsAnnotation(other, key));
  return Object.keys(live.metadata.annotations ?? {})
    .filter((key) => ownsAnnotation(entry, key) && !isShared(key))
    .map((key) => `${key}-`);
}

const ownsAnnotation = ({ fieldsV1 }: ManagedFieldsEntry, key: string) =>
  getIn(fieldsV1, ...fieldPath('metadata', 'annotations', key)) !== undefined;
