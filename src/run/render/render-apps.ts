import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import {
  appTitle,
  hasHookMark,
  NotRendered,
  secondRender,
  type App,
  type AppManifests,
  type AppRenderer,
  type Listings,
} from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { hidesValues } from '../../input/index.js';
import { orUndefined } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { getField, isObject, jsonEqual, textAt, type JsonObject } from '../../model/json/value.js';
import { weaklyMemoized } from '../../model/memo.js';
import { nameOfObject } from '../../model/object/names.js';
import { inNamespace } from '../../model/object/namespace.js';
import { isCrd, objectKey, refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { someOf } from '../../model/text/words.js';
import { appsFor } from '../load/app-members.js';
import { NOT_DEPLOYED, RenderedApps, type AppSources, type RenderedApp } from '../load/rendered-apps.js';
import type { Job } from '../load/subject.js';
import { inspectOnce } from '../pipeline.js';
import type { Session } from '../session.js';
import { progressBar, type Output, type Results } from '../ui.js';
import { chooseApps, MOST_NAMED, titlesOf, type AppChoice } from './choose-apps.js';
import { branchOf, checkoutOf, type Chosen } from './match-apps.js';
import { placeManifest } from './place-manifest.js';

/** Each render is a large program that keeps one processor busy. */
const MOST_AT_ONCE = 4;

/** The job with the manifests of its apps, if it asks for those. */
export async function withRenderedApps<Given extends Job>(
  session: Session,
  job: Given,
  output: Output,
): Promise<Given> {
  const { appSources } = job;
  if (!appSources) return job;
  const apps = await appsFor(session, job);
  const choice = await chooseApps(session, job, appSources, output);
  const rendering = new AppRendering(session, job, appSources, await session.listings(), choice, output);
  await rendering.renderAll();
  const warnings = rendering.conclude();
  const rendered = new RenderedApps(rendering.done, choice.leftOut, apps);
  return { ...job, rendered, source: rendered.asSource(warnings) };
}

class AppRendering {
  readonly done: RenderedApp[] = [];
  private readonly inputs: { app: App; input: KubeObject }[] = [];
  private readonly results: Results;

  constructor(
    private readonly session: Session,
    private readonly job: Job,
    private readonly sources: AppSources,
    private readonly listings: Listings,
    private readonly choice: AppChoice,
    private readonly output: Output,
  ) {
    this.results = output.resultsFor(session.cluster.context);
  }

  /** Parents go first, since their manifests may change or delete other apps. */
  async renderAll(): Promise<void> {
    const total = this.choice.waiting.size;
    const concurrency = Math.min(
      MOST_AT_ONCE,
      availableParallelism() + 1,
      this.session.connection.concurrency,
    );
    let finished = 0;
    for (;;) {
      const open = [...this.choice.waiting.values()].filter(({ app }) => !this.isDeleted(app));
      const isReady = ({ app }: Chosen) => !open.some((other) => this.parentsOf(app).includes(other.app));
      const ready = open.some(isReady) ? open.filter(isReady) : open;
      if (ready.length === 0) break;
      const render = async (each: Chosen) => {
        this.output.progress(`Rendering apps ${progressBar(finished, total)}`);
        await this.choice.attempt(each.app, () => this.render(each));
        this.choice.waiting.delete(each.app);
        finished++;
      };
      await pMap(ready, render, { concurrency });
    }
    for (const app of this.choice.waiting.keys()) this.choice.leftOut.add(app);
  }

  /** Names the apps that could not be rendered, and returns what else the user must know of the manifests. */
  conclude(): string[] {
    const { done } = this;
    const { failures } = this.choice;
    const common = failures.find(({ error }) => error instanceof UsageError);
    if (done.length === 0 && common) throw common.error;
    failures.sort((a, b) => appTitle(a.app).localeCompare(appTitle(b.app)));
    for (const [message, alike] of groupBy(failures, ({ error }) =>
      error instanceof UsageError ? `${error.message} ${error.suggestion}` : error.message,
    ))
      this.results.addGap(alike.map(({ app }) => appTitle(app)).join(', '), `not rendered: ${message}`);

    done.sort((a, b) => a.lister.id.localeCompare(b.lister.id));
    const masked = done.flatMap(({ unreadable }) => unreadable);
    const moved = done.flatMap(({ lister: { app }, isAheadOrBehind }) => (isAheadOrBehind && app) || []);
    const changed = this.inputs.filter(({ input }) => changes(this.manifestOf(input), input));
    return [
      masked.length > 0 &&
        `Not compared, since their values are masked or encrypted: ${someOf(masked, MOST_NAMED, (each) => nameOfObject(refOf(each)))}.`,
      moved.length > 0 && `${NOT_DEPLOYED} ${titlesOf(moved, 2)}.`,
      ...Array.from(
        groupBy(changed, ({ input }) => input),
        ([input, alike]) =>
          `The checkout changes ${nameOfObject(refOf(input))}, but its live version was used to render ${titlesOf(
            alike.map(({ app }) => app),
            3,
          )}.`,
      ),
    ].filter((each) => each !== false);
  }

  private async render({ app, renderer, from }: Chosen): Promise<void> {
    const live = app.object;
    if (!from) {
      this.add(app, renderer, (await renderer.fromController?.(live)) ?? { manifests: [] }, false);
      return;
    }

    const renderAs = async (next: KubeObject) => {
      const coming = await checkoutOf(renderer, next, this.sources.checkouts);
      if (coming?.checkout !== from.checkout || branchOf(coming) !== branchOf(from))
        throw new NotRendered('the checkout points it at another repository or revision');
      if (coming.origin.obstacle) throw new NotRendered(coming.origin.obstacle);
      return renderer.fromCheckout(live, next, from.checkout);
    };
    let next = await this.afterDeploy(live, this.manifestOf(live));
    let rendered = await renderAs(next);
    // An app may deploy itself, as Flux's first one does.
    const own = rendered.manifests.find(
      (each) => objectKey(refOf(inNamespace(each, app.destination ?? ''))) === objectKey(refOf(live)),
    );
    const changed = own ? await this.afterDeploy(live, own) : live;
    if (changed !== live) rendered = await renderAs((next = changed));
    if (next !== live) Object.assign(app, app.as(next));
    const added = this.add(
      app,
      renderer,
      rendered,
      !renderer.commitsOf(live).includes(from.checkout.commit ?? ''),
    );
    if (!rendered.mayVary) return;
    added.renderAgain = secondRender(async () => {
      const { manifests } = await renderAs(next).catch(() => rendered);
      return manifests.map((each) => placeManifest(each, app.destination, this.session, manifests));
    });
  }

  private add(
    app: App,
    renderer: AppRenderer,
    rendered: AppManifests,
    isAheadOrBehind: boolean,
  ): RenderedApp {
    const { manifests, withheld = [], inputs = [], warnings = [] } = rendered;
    const place = (each: KubeObject) => placeManifest(each, app.destination, this.session, manifests);
    const roles = groupBy(manifests.map(place), (each) =>
      !renderer.hasNoHooks && hasHookMark(each) && !isCrd(each)
        ? 'hook'
        : hidesValues(each)
          ? 'masked'
          : 'plain',
    );
    const added = {
      lister: this.listings.listerOfApp(app),
      manifests: roles.get('plain') ?? [],
      unreadable: [...(roles.get('masked') ?? []), ...withheld.map(stubOf).map(place)],
      hooks: roles.get('hook') ?? [],
      isAheadOrBehind,
    };
    this.done.push(added);
    this.inputs.push(...inputs.map((input) => ({ app, input })));
    this.results.warn(...warnings);
    return added;
  }

  /** An app's own object once its manifest is applied. What others have set in it, such as an image updater, may stay. */
  private async afterDeploy(live: KubeObject, manifest: KubeObject | undefined): Promise<KubeObject> {
    if (!manifest || jsonEqual(manifest.spec, live.spec)) return live;
    const { session, job } = this;
    const candidate = { type: session.typeOf(refOf(live)), result: refOf(live) };
    const instructions = {
      policy: job.policy,
      intent: job.intent,
      onlyReads: true,
      source: { find: () => manifest },
    };
    const attempt = await orUndefined(
      inspectOnce(session, candidate, { instructions, work: (found) => found.apply() }),
    );
    const { spec = {} } = attempt?.answer.outcome === 'accepted' ? attempt.answer.object : manifest;
    return jsonEqual(spec, live.spec) ? live : { ...live, spec };
  }

  private readonly indexOf = weaklyMemoized(
    ({ manifests }: RenderedApp) => new Map(manifests.map((each) => [objectKey(refOf(each)), each])),
  );

  private manifestOf(live: KubeObject): KubeObject | undefined {
    const key = objectKey(refOf(live));
    return this.done.map((each) => this.indexOf(each).get(key)).find(Boolean);
  }

  /** An app in a hub is no object of this cluster, so it has no parent here. */
  private readonly parentsOf = weaklyMemoized((app: App) =>
    app.hub ? [] : this.listings.apps.appsListing(app.object).filter((other) => other !== app),
  );

  /** Whether a parent drops the app and deletes it, or is deleted with it. Its folder may well be gone then. */
  private isDeleted(app: App, children: App[] = []): boolean {
    return this.parentsOf(app).some((parent) => {
      const isRendered = this.done.some(({ lister }) => lister.app === parent);
      const lets = isRendered
        ? !this.manifestOf(app.object)
        : !children.includes(parent) && this.isDeleted(parent, [...children, app]);
      return lets && parent.deletion.whyItStays(app.object, isRendered ? 'deploy' : 'removal') === undefined;
    });
  }
}

/** Whether the manifest gives a ConfigMap or a Secret other data, or another object another setting. */
function changes(manifest: KubeObject | undefined, live: KubeObject): boolean {
  if (!manifest) return false;
  const { data, stringData, spec } = manifest;
  const encoded = Object.keys(isObject(stringData) ? stringData : {}).map((key) => [
    key,
    Buffer.from(textAt(stringData, key) ?? '').toString('base64'),
  ]);
  if (!isObject(spec))
    return !jsonEqual(
      { ...(isObject(data) && data), ...(Object.fromEntries(encoded) as JsonObject) },
      live.data ?? {},
    );
  return ['url', 'ref', 'ignore', 'include', 'sparseCheckout'].some(
    (name) => !jsonEqual(spec[name], getField(live.spec, name)),
  );
}
