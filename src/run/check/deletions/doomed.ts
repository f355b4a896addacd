import { isAppType, type Lister, type Listings, type Occasion } from '../../../deployers/index.js';
import { nameOfObject } from '../../../model/object/names.js';
import {
  isCrd,
  objectKey,
  qualifiedKind,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../../../model/object/object.js';
import type { Session } from '../../session.js';
import type { Results } from '../../ui.js';
import { Lookups, ownersOfObject } from '../../whole/lookups.js';

/** An object that would be deleted. */
export interface Going {
  live: KubeObject;
  /** The release or app that deletes it, and on what occasion. Absent where the cluster does. */
  by?: { lister: Lister; occasion: Occasion };
  /** The object that takes it along. */
  cause?: Going;
  /** It goes only because its Namespace or its CRD does. */
  isContent?: boolean;
  /** The deploy makes it anew. */
  isRecreated?: boolean;
}

/** An object that its release or app lets go of, and that stays live. */
export interface Abandoned {
  live: KubeObject;
  why: string;
}

/** Works out all that a deploy or a removal would delete, and what it would only let go of. */
export class Doomed {
  /** By uid. */
  readonly going = new Map<string | undefined, Going>();
  readonly abandoned = new Map<string | undefined, Abandoned>();
  /** The release or app that is deployed or removed, and each app that goes, with the live objects that they let go of. */
  readonly listers = new Map<string, KubeObject[]>();
  private readonly lookups: Lookups;

  constructor(
    session: Session,
    readonly listings: Listings,
    readonly results: Results,
  ) {
    this.lookups = new Lookups(session, results);
  }

  get objects(): KubeObject[] {
    return Array.from(this.going.values(), ({ live }) => live);
  }

  /** A deploy of just the `staying` objects. One that `installs` goes by no earlier revision, and deletes nothing. */
  async addDroppedBy(lister: Lister, staying: ObjectRef[], installs = false): Promise<void> {
    const keys = new Set(staying.map(objectKey));
    // A record may give a cluster-scoped object a namespace.
    const isDropped = (ref: ObjectRef) =>
      !keys.has(objectKey(ref)) && !keys.has(objectKey({ ...ref, namespace: undefined }));
    const own = installs
      ? { ...lister, whyItStays: () => 'An install deletes nothing of an earlier release.' }
      : lister;
    await this.add(own, 'deploy', lister.objects('deploy').filter(isDropped));
  }

  addRemovalOf(lister: Lister, cause?: Going): Promise<void> {
    return this.add(lister, 'removal', lister.objects('removal'), cause);
  }

  /** Takes back a deletion that will not happen after all. Call it before `followUp`. */
  spare(live: KubeObject, why: string): void {
    this.going.delete(live.metadata.uid);
    this.abandoned.set(live.metadata.uid, { live, why });
  }

  addRecreated(live: KubeObject): void {
    this.going.set(live.metadata.uid, { live, isRecreated: true });
  }

  /** Some changes to an app make it uninstall all that it has deployed. */
  async addReinstallOf(live: KubeObject, next: KubeObject): Promise<void> {
    const lister = await this.listings.of(live);
    if (typeof lister !== 'object' || !lister.app?.reinstallsFor?.(next)) return;
    this.results.warn(`This change makes ${lister.title} uninstall its release, and install another.`);
    await this.addRemovalOf(lister, { live });
  }

  /**
   * Adds all that goes along. Apps and owners are followed first, so that an object counts as the mere content of a
   * Namespace or a CRD only if nothing else deletes it.
   */
  async followUp(): Promise<void> {
    const followed = new Set<Going>();
    // A map's iterator also meets what is added on the way.
    for (const container of this.going.values()) {
      if (followed.size < this.going.size) {
        for (const going of this.going.values()) {
          if (followed.has(going)) continue;
          followed.add(going);
          await this.addObjectsOfApp(going);
          await this.addDependents(going);
        }
      }
      await this.addContent(container);
    }
  }

  private async add(lister: Lister, occasion: Occasion, refs: ObjectRef[], cause?: Going): Promise<void> {
    const objects = await this.lookups.live(refs);
    this.listers.set(lister.id, objects);
    for (const live of objects) {
      const why = lister.whyItStays(live, occasion);
      if (why === undefined) this.mark({ live, by: { lister, occasion }, cause });
      else if (!this.going.has(live.metadata.uid)) this.abandoned.set(live.metadata.uid, { live, why });
    }
  }

  private mark(going: Going): void {
    const { uid } = going.live.metadata;
    this.abandoned.delete(uid);
    if (!this.going.has(uid)) this.going.set(uid, going);
  }

  private async addObjectsOfApp(going: Going): Promise<void> {
    if (!isAppType(going.live)) return;
    const lister = await this.listings.of(going.live);
    if (typeof lister === 'object') return this.addRemovalOf(lister, going);
    const name = nameOfObject(refOf(going.live));
    if (lister)
      this.results.warn(`${name} deploys to another cluster. What goes with it there was not checked.`);
    else this.results.addGap(name, 'it would be deleted, and what goes with it could not be read');
  }

  private async addDependents(cause: Going): Promise<void> {
    // What is in a Namespace that goes can own nothing outside it.
    if (cause.isContent && cause.cause?.live.kind === 'Namespace') return;
    for (const live of await this.lookups.dependentsOf(cause.live))
      if (ownersOfObject(live).every((uid) => this.going.has(uid))) this.mark({ live, cause });
  }

  private async addContent(cause: Going): Promise<void> {
    const { live } = cause;
    const isNamespace = qualifiedKind(live) === 'Namespace';
    if (!isNamespace && !isCrd(live)) return;
    for (const each of await (isNamespace
      ? this.lookups.inNamespace(live.metadata.name)
      : this.lookups.ofCrd(live)))
      this.mark({ live: each, cause, isContent: true });
  }
}
