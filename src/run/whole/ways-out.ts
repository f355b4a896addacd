// What to do about an object that is contested or left behind. fieldmend only ever prints the command.
import {
  byLastWrite,
  isAppType,
  wayOutOfContest,
  type Account,
  type Contest,
  type Lister,
  type Listings,
} from '../../deployers/index.js';
import { findType, listObjects, orUndefined } from '../../kube/index.js';
import { getIn, listAt, textAt } from '../../model/json/value.js';
import { getOrAdd } from '../../model/memo.js';
import { compareRefs, objectWords } from '../../model/object/names.js';
import { CRD, qualifiedKind, refOf, type KubeObject } from '../../model/object/object.js';
import { someOf } from '../../model/text/words.js';
import type { ObjectOutcome } from '../result.js';
import type { Session } from '../session.js';
import { Lookups, ownersOfObject } from './lookups.js';
import { Users } from './users.js';

export type Advice = Pick<ObjectOutcome, 'hint' | 'command' | 'usedBy'>;

/** Deleting one of these loses data, or deletes more than the object itself. */
const NEVER_OFFERED = ['Namespace', CRD, 'Secret', 'PersistentVolume', 'PersistentVolumeClaim'];

/** By the kind that they name: objects other than workloads that break without it. */
const NAMED_BY: Record<string, [group: string, kind: string][]> = {
  Service: [
    ['networking.k8s.io', 'Ingress'],
    ['gateway.networking.k8s.io', 'HTTPRoute'],
  ],
  Role: [['rbac.authorization.k8s.io', 'RoleBinding']],
  ClusterRole: [
    ['rbac.authorization.k8s.io', 'RoleBinding'],
    ['rbac.authorization.k8s.io', 'ClusterRoleBinding'],
  ],
};

export class WaysOut {
  /** A read has failed, so nothing shows that a deletion is safe. */
  private isBlind = false;
  private readonly gaps = { addGap: () => (this.isBlind = true), warn: () => (this.isBlind = true) };
  private readonly users: Users;
  private readonly lookups: Lookups;

  constructor(
    private readonly session: Session,
    private readonly listings: Listings,
    listsEverywhere: boolean,
  ) {
    this.users = new Users(session, this.gaps, listsEverywhere);
    this.lookups = new Lookups(session, this.gaps);
  }

  /** The advice for each object. All that one pair of deployers contests get the same. */
  async ofContested(contested: { live: KubeObject; rivals: Lister[] }[]): Promise<Map<KubeObject, Advice>> {
    const pairs = new Map<string, Contest>();
    for (const { live, rivals } of contested) {
      const [winner, loser] = byLastWrite(rivals, live);
      if (winner && loser)
        getOrAdd(pairs, `${winner.id} ${loser.id}`, () => ({ winner, loser, objects: [] })).objects.push(
          live,
        );
    }

    const advice = new Map<KubeObject, Advice>();
    for (const contest of pairs.values()) {
      contest.objects.sort((a, b) => compareRefs(refOf(a), refOf(b)));
      const { hint, commands, hub } = wayOutOfContest(
        contest,
        await this.objectsOf(contest.loser),
        this.listings,
      );
      const command = commands.map((words) => this.session.kubectl(words, hub)).join(' && ') || undefined;
      for (const live of contest.objects) advice.set(live, { hint, command });
    }
    return advice;
  }

  /** `why` says what has happened to the object. */
  async ofLeftBehind(
    live: KubeObject,
    { why, isProven, keepMark }: NonNullable<Account['left']>,
  ): Promise<Advice> {
    const users = await this.users.of(live);
    const usedBy = users.length > 0 ? users : undefined;
    if (keepMark) return { hint: `${why} It is marked ${keepMark}.`, usedBy };
    if (!isProven)
      return {
        hint: `${why} It is probably left behind, unless it is deployed from elsewhere. Find that out before you delete it.`,
        usedBy,
      };

    const obstacle = usedBy
      ? `${someOf(usedBy, 3)} still ${usedBy.length > 1 ? 'use' : 'uses'} it.`
      : await this.whyNotDelete(live);
    if (obstacle) return { hint: `${why} ${obstacle} If it is still wanted, deploy it again.`, usedBy };
    return {
      hint: `${why} Deploy it again, or delete it:`,
      command: this.session.kubectl(['delete', ...objectWords(refOf(live))]),
    };
  }

  private async whyNotDelete(live: KubeObject): Promise<string | undefined> {
    const { kind, metadata } = live;
    if (NEVER_OFFERED.includes(qualifiedKind(live)) || isAppType(live))
      return 'Deleting it may lose more than can be deployed again.';

    for (const [group, naming] of NAMED_BY[kind] ?? []) {
      const namer = (await this.list(group, naming, metadata.namespace)).find((each) => names(each, live));
      if (namer) return `${namer.kind}/${namer.metadata.name} still uses it.`;
    }
    const claims = await this.list('', 'PersistentVolumeClaim', metadata.namespace);
    const claim = claims.some((each) => ownersOfObject(each).length > 0)
      ? await this.claimUnder(live)
      : undefined;
    if (claim) return `Deleting it would delete the volume claim ${claim.metadata.name}.`;
    return this.isBlind ? 'What needs it could not all be read.' : undefined;
  }

  private async claimUnder(owner: KubeObject): Promise<KubeObject | undefined> {
    // A set's iterator also meets what is added on the way.
    const owned = new Set([owner]);
    for (const each of owned)
      for (const dependent of await this.lookups.dependentsOf(each)) owned.add(dependent);
    return [...owned].find(({ kind }) => kind === 'PersistentVolumeClaim');
  }

  /** Undefined unless all could be read. */
  private async objectsOf(lister: Lister): Promise<KubeObject[] | undefined> {
    const missed: string[] = [];
    const lookups = new Lookups(this.session, { addGap: (each) => missed.push(each), warn: () => undefined });
    const live = await lookups.live(lister.objects('deploy'));
    return missed.length > 0 ? undefined : live;
  }

  private readonly lists = new Map<string, Promise<KubeObject[]>>();

  private list(group: string, kind: string, namespace: string | undefined): Promise<KubeObject[]> {
    const type = findType(this.session.discovery, group, kind);
    return getOrAdd(this.lists, `${kind} ${namespace ?? ''}`, async () => {
      const objects = type ? await orUndefined(listObjects(this.session.cluster, type, { namespace })) : [];
      this.isBlind ||= !objects;
      return objects ?? [];
    });
  }
}

/** Whether a binding names the role, or a route the Service. */
function names({ roleRef, spec }: KubeObject, { kind, metadata: { name } }: KubeObject): boolean {
  if (roleRef) return textAt(roleRef, 'kind') === kind && textAt(roleRef, 'name') === name;
  const rules = listAt(spec, 'rules');
  const backends = [
    getIn(spec, 'defaultBackend', 'service'),
    ...rules
      .flatMap((rule) => listAt(rule, 'http', 'paths'))
      .map((path) => getIn(path, 'backend', 'service')),
    ...rules.flatMap((rule) => listAt(rule, 'backendRefs')),
  ];
  return backends.some((backend) => textAt(backend, 'name') === name);
}
