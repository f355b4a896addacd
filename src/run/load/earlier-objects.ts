import { isStoredFormOf } from '../../compare/index.js';
import { defines, schemaIn, type Refused } from '../../forecast/index.js';
import type { Source } from '../../input/index.js';
import { orUndefined, readObject } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { getField, jsonEqual, listAt, textAt, type Json } from '../../model/json/value.js';
import { getOrAdd, weaklyMemoized } from '../../model/memo.js';
import { CRD, qualifiedKind, refOf, type KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Instructions } from './subject.js';

/** What the objects that a deploy sends first will have changed by the time it sends another. */
export class EarlierObjects {
  private readonly byKind: Map<string, KubeObject[]>;
  private readonly positions: Map<KubeObject, number>;

  private constructor(
    private readonly session: Session,
    manifests: KubeObject[],
    private readonly instructions: Instructions,
  ) {
    this.byKind = groupBy(manifests, qualifiedKind);
    this.positions = new Map(manifests.map((manifest, index) => [manifest, index]));
  }

  private static readonly known = weaklyMemoized<Source, WeakMap<Session, EarlierObjects>>(
    () => new WeakMap(),
  );

  static of(session: Session, instructions: Instructions): EarlierObjects | undefined {
    const { source } = instructions;
    const make = () => new EarlierObjects(session, source?.manifests ?? [], instructions);
    return source && getOrAdd(EarlierObjects.known(source), session, make);
  }

  /** The manifests of a kind that come before this one. Only a command has shown its order; a controller sorts by kind. */
  private before(manifest: KubeObject, kind: string): KubeObject[] {
    const isInOrder = this.instructions.stated?.byCommand === true || kind === qualifiedKind(manifest);
    const own = (isInOrder ? this.positions.get(manifest) : undefined) ?? Infinity;
    return (this.byKind.get(kind) ?? []).filter((other) => (this.positions.get(other) ?? 0) < own);
  }

  /** The schema that the manifest's type has now, and the one it is about to get. Undefined where they are the same. */
  async schemasFor(manifest: KubeObject): Promise<{ now?: Json; coming: Json } | undefined> {
    const crd = this.before(manifest, CRD).find((each) => defines(each, manifest));
    const coming = schemaIn(crd, manifest.apiVersion);
    if (!crd || coming === undefined) return undefined;
    const now = schemaIn(await this.liveCopyOf(crd), manifest.apiVersion);
    return jsonEqual(now, coming) ? undefined : { now, coming };
  }

  /** The node ports that Services have now, and will have let go. */
  async nodePortsFreedFor(manifest: KubeObject): Promise<number[]> {
    const { deletedFirst = [] } = this.instructions;
    const freed = await Promise.all([
      ...this.before(manifest, 'Service').map(async (next) =>
        nodePortsFreed(await this.liveCopyOf(next, manifest), next),
      ),
      ...deletedFirst
        .filter(({ kind }) => kind === 'Service')
        .map(async (gone) => nodePortsOf(await this.liveCopyOf(gone))),
    ]);
    return freed.flat();
  }

  /** Why the server will refuse a Service that it accepts today: an earlier one asks for the same node port. */
  clashOfNodePorts(manifest: KubeObject): string | undefined {
    const own = nodePortsOf(manifest);
    const others = own.length > 0 ? this.before(manifest, 'Service') : [];
    const rival = others.find(
      (other) => other !== manifest && nodePortsOf(other).some((port) => own.includes(port)),
    );
    return rival && `the Service ${rival.metadata.name} of this deploy takes one of its node ports first`;
  }

  /** Whether a refusal is for the lack of an object that the deploy creates first, or by a quota that it changes first. */
  async cures({ message }: Refused, manifest: KubeObject): Promise<boolean> {
    const quota = /exceeded quota: ([a-z\d.-]+)/.exec(message)?.[1];
    const coming = this.before(manifest, 'ResourceQuota').find(({ metadata }) => metadata.name === quota);
    if (coming)
      return !isStoredFormOf((await this.liveCopyOf(coming, manifest))?.spec, coming.spec, [], false);
    const [, kind = '', name] = LACKING.map((pattern) => pattern.exec(message)).find(Boolean) ?? [];
    const isLacking = (each: KubeObject) =>
      kind.toLowerCase().startsWith(each.kind.toLowerCase()) && each.metadata.name === name;
    // A missing Namespace stops a request before its content is looked at, so nothing can be concluded from that.
    const earlier = [...this.byKind.keys()]
      .filter((each) => each !== 'Namespace')
      .flatMap((each) => this.before(manifest, each));
    return [...earlier, ...(this.instructions.hooks ?? [])].some(isLacking);
  }

  private readonly copies = new Map<KubeObject, Promise<KubeObject | undefined>>();

  /** A manifest that names no namespace is in that of its `neighbour`. */
  private liveCopyOf(manifest: KubeObject, neighbour = manifest): Promise<KubeObject | undefined> {
    const { session } = this;
    const namespace =
      manifest.metadata.namespace ??
      neighbour.metadata.namespace ??
      this.instructions.scope?.namespaces[0] ??
      session.cluster.namespace;
    const ref = { ...refOf(manifest), namespace };
    return getOrAdd(this.copies, manifest, () =>
      orUndefined(readObject(session.cluster, session.typeOf(ref), ref)),
    );
  }
}

/** How admission words the lack of a ServiceAccount, a role, a PriorityClass or a RuntimeClass. */
const LACKING = [/([A-Za-z]+)(?:\.[a-z\d.]+)? "([^"]+)" not found/, /no (\w+) with name (\S+) was found/];

function nodePortsOf(service: Json | undefined): number[] {
  const ports = listAt(service, 'spec', 'ports').map((port) => getField(port, 'nodePort'));
  return ports.filter((port): port is number => typeof port === 'number' && port > 0);
}

/** A port that names no node port keeps the one that it has. */
function nodePortsFreed(live: KubeObject | undefined, next: KubeObject): number[] {
  const hasNodePorts = ['NodePort', 'LoadBalancer'].includes(textAt(next, 'spec', 'type') ?? '');
  const ports = hasNodePorts ? listAt(next, 'spec', 'ports') : [];
  const isKept = (old: Json) =>
    ports.some((port) =>
      getField(port, 'nodePort')
        ? getField(port, 'nodePort') === getField(old, 'nodePort')
        : textAt(port, 'name') === textAt(old, 'name'),
    );
  return nodePortsOf({ spec: { ports: listAt(live, 'spec', 'ports').filter((old) => !isKept(old)) } });
}
