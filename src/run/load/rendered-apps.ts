import {
  idOfApp,
  isMarkOf,
  type App,
  type Apps,
  type Checkout,
  type Lister,
  type Stated,
} from '../../deployers/index.js';
import type { Source } from '../../input/index.js';
import { groupBy } from '../../model/group.js';
import { jsonEqual, type Json } from '../../model/json/value.js';
import { objectKey, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';

/** How the warning begins that names the apps for which `isAheadOrBehind` holds. */
export const NOT_DEPLOYED = 'The checkout is not a clean tree at the commit last deployed by';

/** An app with all its manifests, each in the namespace that it is deployed to. */
export interface RenderedApp {
  lister: Lister;
  manifests: KubeObject[];
  /** Those whose values are masked or encrypted. */
  unreadable: KubeObject[];
  hooks: KubeObject[];
  renderAgain?: Source['renderAgain'];
  /** Its checkout is not a clean tree at the commit that it last deployed. */
  isAheadOrBehind: boolean;
}

/** One app's manifest for an object. Two apps may have different ones. */
interface Copy {
  of: RenderedApp;
  manifest: KubeObject;
  isReadable: boolean;
}

/** Of several apps, the one that has deployed the object last. Of one app's copies, the last. */
function copyInForce(copies: Copy[], live: KubeObject): Copy | undefined {
  if (copies.length < 2) return copies[0];
  return (
    copies.findLast(({ of }) => of.lister.hasDeployed(live)) ??
    copies.findLast(({ of }) => of.lister.has(live)) ??
    copies.at(-1)
  );
}

/** The apps whose manifests a run has, through `--argocd` or `--repo`. */
export class RenderedApps {
  private readonly byId: Map<string, RenderedApp>;
  private readonly byObject: Map<string, Copy[]>;

  constructor(
    readonly all: RenderedApp[],
    /** The apps that the flags are about, and that have no manifests. Their objects are out of scope. */
    private readonly leftOut: ReadonlySet<App>,
    private readonly apps: Apps,
  ) {
    this.byId = new Map(all.map((each) => [each.lister.id, each]));
    const objects = all.flatMap((of) => [
      ...of.manifests.map((manifest) => ({ of, manifest, isReadable: true })),
      ...of.unreadable.map((manifest) => ({ of, manifest, isReadable: false })),
    ]);
    this.byObject = groupBy(objects, ({ manifest }) => objectKey(refOf(manifest)));
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  /** All their manifests as one source. */
  asSource(warnings: string[]): Source {
    const readable = (copies: Copy[]) => copies.filter(({ isReadable }) => isReadable);
    return {
      find: (live) => copyInForce(readable(this.copiesOf(refOf(live))), live)?.manifest,
      renderAgain: async (manifest) =>
        this.copiesOf(refOf(manifest))
          .find((copy) => copy.manifest === manifest)
          ?.of.renderAgain?.(manifest),
      manifests: [...this.byObject.values()].flatMap((copies) => readable(copies).at(-1)?.manifest ?? []),
      unreadable: this.all.flatMap(({ unreadable }) => unreadable),
      warnings,
    };
  }

  private copiesOf(ref: ObjectRef): Copy[] {
    return this.byObject.get(objectKey(ref)) ?? [];
  }

  /** The apps that have a manifest for the object. */
  declaring(ref: ObjectRef): RenderedApp[] {
    return this.copiesOf(ref).map(({ of }) => of);
  }

  /** The apps that have a manifest for the object, or list it. */
  of(object: KubeObject): RenderedApp[] {
    const listing = this.apps.appsListing(object).flatMap((app) => this.byId.get(idOfApp(app)) ?? []);
    return [...this.declaring(refOf(object)), ...listing];
  }

  /** Apps often share an object, such as a Namespace. If their manifests agree, one apply tells of all. */
  speakerFor(live: KubeObject): App | undefined {
    const copies = this.copiesOf(refOf(live));
    const [first, ...others] = copies.map(({ of, manifest }) => withoutMarks(manifest, of.lister));
    if (!others.every((each) => jsonEqual(each, first))) return undefined;
    return copyInForce(copies, live)?.of.lister.app;
  }

  isLeftOut(object: KubeObject): boolean {
    return this.apps.appsListing(object).some((app) => this.leftOut.has(app));
  }

  /** How an app will apply an object that is new to it, whoever deploys that today. Undefined if one lists it already. */
  adopterOf(object: KubeObject): Stated | undefined {
    const listers = this.declaring(refOf(object)).map(({ lister }) => lister);
    return object.metadata.uid && listers.some((lister) => lister.has(object))
      ? undefined
      : listers[0]?.stated;
  }

  /** Why nothing may be removed from the object by these manifests, as a hint. */
  whyNotDeployed(object: KubeObject): string | undefined {
    const { title } = this.of(object).find(({ isAheadOrBehind }) => isAheadOrBehind)?.lister ?? {};
    return (
      title && `The checkout is not what ${title} last deployed. Deploy it first, or check out that commit.`
    );
  }
}

function withoutMarks(manifest: KubeObject, { stated: { manager = '' } }: Lister): Json {
  const [labels = {}, annotations = {}] = [manifest.metadata.labels, manifest.metadata.annotations].map(
    (map) => Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => !isMarkOf(manager, key))),
  );
  return { ...manifest, metadata: { ...manifest.metadata, labels, annotations } };
}

/** The flags that say where the apps' manifests come from. */
export interface AppSources {
  /** Ask each app's controller, where that can be done. */
  asksController: boolean;
  checkouts: Checkout[];
  /** The branch that the checkouts stand for. */
  branch?: string;
}
