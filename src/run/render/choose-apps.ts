import pMap from 'p-map';
import { agreeOnDestination } from '../../deployers/command/cluster.js';
import {
  appTitle,
  deployerNamed,
  NotRendered,
  releaseInAppFlag,
  type App,
  type Checkout,
} from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { groupBy } from '../../model/group.js';
import { someOf } from '../../model/text/words.js';
import type { AppSources } from '../load/rendered-apps.js';
import type { Job } from '../load/subject.js';
import type { Session } from '../session.js';
import type { Output } from '../ui.js';
import { appScopeTest, checkoutOf, leftOutOfCheckouts, type Chosen } from './match-apps.js';

export const MOST_NAMED = 10;

export const titlesOf = (apps: App[], most = MOST_NAMED): string => someOf(apps.map(appTitle).sort(), most);

/** The apps that a run has yet to render, and those that it will not. */
export class AppChoice {
  readonly waiting = new Map<App, Chosen>();
  readonly leftOut = new Set<App>();
  /** The apps that could not be rendered. A UsageError is the same for all of a controller's. */
  readonly failures: { app: App; error: NotRendered | UsageError }[] = [];

  /** If the work fails, only this app is left out. */
  async attempt(app: App, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof NotRendered || error instanceof UsageError)) throw error;
      this.failures.push({ app, error });
      this.leftOut.add(app);
    }
  }
}

/** The apps in scope that `--argocd` and `--repo` stand for. */
export async function chooseApps(
  session: Session,
  job: Job,
  sources: AppSources,
  output: Output,
): Promise<AppChoice> {
  const choice = new AppChoice();
  const results = output.resultsFor(session.cluster.context);
  const { apps } = await session.listings();
  const { cluster, discovery, connection } = session;
  const { command: destination, env } = await agreeOnDestination(connection, {});
  const site = { cluster, discovery, destination, env, hide: output.hide };
  const named =
    job.app === undefined || releaseInAppFlag(job.app) ? undefined : apps.find(job.app, '--app', true).app;
  const isInScope = job.app === undefined ? appScopeTest(session, job) : (app: App) => app === named;

  const candidates: Chosen[] = [];
  for (const [manager, listed] of groupBy(apps.all, (each) => each.manager)) {
    const renderer = await deployerNamed(manager)?.apps?.renderer?.(
      site,
      listed.map(({ app }) => app.object),
    );
    if (renderer)
      candidates.push(...listed.filter(({ app }) => isInScope(app)).map(({ app }) => ({ app, renderer })));
  }
  const locate = (each: Chosen) =>
    choice.attempt(each.app, async () => {
      each.from = await checkoutOf(each.renderer, each.app.object, sources.checkouts);
    });
  await pMap(candidates, locate, { concurrency: connection.concurrency });

  const matched = candidates.filter(({ from }) => from);
  const unfit = leftOutOfCheckouts(matched, sources.branch);
  for (const each of candidates) {
    if (each.from && !unfit.has(each)) choice.waiting.set(each.app, each);
    else if (sources.asksController && each.renderer.fromController) {
      choice.waiting.set(each.app, { ...each, from: undefined });
      unfit.delete(each);
    }
  }
  const reasons = [...groupBy([...unfit], ([, why]) => why)].map(
    ([why, alike]) => `Left out as ${why}: ${titlesOf(alike.map(([{ app }]) => app))}.`,
  );
  for (const { app } of unfit.keys()) choice.leftOut.add(app);
  results.warn(...reasons);
  if (job.app === undefined) for (const warning of apps.unreadable) results.addGap('apps', warning);

  if (choice.failures.length > 0 || (job.app === undefined && apps.unreadable.length > 0)) return choice;
  const unused = sources.checkouts.find(
    (checkout) => !matched.some(({ from }) => from?.checkout === checkout),
  );
  // With a narrower scope, one of several checkouts may well have no app in it.
  if (
    choice.waiting.size === 0 ||
    (unused && job.scope.allNamespaces && !named && job.scope.args.length === 0)
  )
    throw nothingToRender(job, unused, reasons);
  return choice;
}

function nothingToRender(
  { app, scope, appSources }: Job,
  unused: Checkout | undefined,
  leftOut: string[],
): UsageError {
  const subject =
    app === undefined
      ? `No app${scope.allNamespaces && scope.args.length === 0 ? '' : ' in scope'}`
      : `No app named ${app}`;
  if (unused) {
    const remotes = [...unused.remotes.keys()].join(', ');
    return new UsageError(
      `${subject} deploys to this cluster from --repo ${unused.title}, ${remotes ? `whose remotes are ${remotes}` : 'which has no remote'}.`,
      'Check the context. If the apps know the repository by another address, add that with `git remote add`. If Argo CD runs in another cluster, name its context with --controller-context.',
    );
  }
  if (appSources?.checkouts.length)
    return new UsageError(
      `The checkout stands for none of its apps. ${leftOut.join(' ')}`,
      'Give --branch the branch that they follow. For an Application that is pinned, use --argocd.',
    );
  return new UsageError(
    `${subject} is an Application that deploys to this cluster.`,
    'Check the context and the scope. If Argo CD runs in another cluster, name its context with --controller-context. For Flux, use --repo.',
  );
}
