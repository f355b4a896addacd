import pMap from 'p-map';
import { judgeDifference, type JudgedDifference } from '../../decide/index.js';
import type { ChartCrds } from '../../deployers/command/rendering.js';
import { fieldsLost, schemaIn } from '../../forecast/index.js';
import { sourceOf } from '../../input/index.js';
import { hasCode, orUndefined, type ResourceType } from '../../kube/index.js';
import { listAt, textAt } from '../../model/json/value.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { shellCommand } from '../../model/text/shell.js';
import { someOf } from '../../model/text/words.js';
import { ObjectGone } from '../attempts.js';
import { inspect, type Inspected, type Step } from '../pipeline.js';
import { failed, withDifferences, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';
import { optionalDryRuns } from './optional-dry-runs.js';
import type { Instructions } from './subject.js';

/** One manifest of a chart's `crds/`, compared with the cluster. */
export interface ComparedCrd {
  manifest: KubeObject;
  live?: KubeObject;
  /** With its differences. A stale one has `staleCrd`, a hint, and perhaps a command. */
  result: ObjectResult;
  /** Applying it would take nothing from anyone, and the server would accept that. */
  isSafe: boolean;
}

/** Whether the command applies a manifest of `crds/`. An install creates the missing ones, and server-side it applies all. */
export function appliesCrd({ stated }: Instructions, live: KubeObject | undefined): boolean {
  return stated?.installs === true && (stated.serverSide === true || !live);
}

/** The instructions, with the chart's `crds/` in place of its templates. Helm adds no marks to those. */
export async function forCrds(instructions: Instructions, { manifests }: ChartCrds): Promise<Instructions> {
  const files = manifests.map((object) => ({ object, file: 'crds/' }));
  const source = await sourceOf(files, { areAsSent: true, hasNoHooks: true });
  const { installs, serverSide, force, isAnotherUser } = instructions.stated ?? {};
  return {
    ...instructions,
    source,
    stated: { manager: 'helm', serverSide: installs === true && serverSide === true, force, isAnotherUser },
  };
}

export async function compareChartCrds(
  session: Session,
  job: Instructions,
  crds: ChartCrds,
  results: Results,
): Promise<ComparedCrd[]> {
  const sendDryRun = optionalDryRuns(session.sendDryRun, results);
  const instructions = await forCrds(job, crds);
  const all = await pMap(
    instructions.source?.manifests ?? [],
    (manifest) => compareOne(session, job, manifest, { instructions, sendDryRun }),
    { concurrency: session.connection.concurrency },
  );
  const compared = all.filter((each) => each !== undefined);
  // An upgrade needs no right to CRDs, and its user often has none.
  if (compared.length < all.length)
    results.warn("The chart's crds/ were not compared, since you may not read CRDs.");
  const safe = new Set(compared.filter(({ isSafe }) => isSafe).map(({ result }) => result.name));
  for (const { result } of compared.filter((each) => each.isSafe && each.result.staleCrd)) {
    const source = crds.sources.find(
      ({ names }) => names.includes(result.name) && names.every((name) => safe.has(name)),
    );
    const apply = session.kubectl([
      'apply',
      '--server-side',
      '--force-conflicts',
      '--field-manager=helm',
      '-f',
      source?.file ?? '-',
    ]);
    if (source) result.command = source.printedBy ? `${shellCommand(source.printedBy)} | ${apply}` : apply;
    result.hint = source
      ? "To apply what the chart's crds/ has:"
      : "Apply it from the chart's crds/, server-side.";
  }
  return compared;
}

/** Undefined for a user who may not read it. */
async function compareOne(
  session: Session,
  job: Instructions,
  manifest: KubeObject,
  step: Omit<Step<unknown>, 'work'>,
): Promise<ComparedCrd | undefined> {
  const ref = { ...refOf(manifest), namespace: undefined };
  const type = session.typeOf(ref);
  const known: ObjectResult = { context: session.cluster.context, ...ref, basis: 'source', status: 'clean' };

  async function judge(
    result: ObjectResult,
    found: JudgedDifference[],
    live?: KubeObject,
  ): Promise<ComparedCrd> {
    const isApplied = appliesCrd(job, live);
    const [lister] = live && found.length > 0 ? await (await session.listings()).listersOf(live) : [];
    const differences = found.map((each): JudgedDifference => ({
      ...each,
      nextApply: isApplied && each.kind !== 'extra' ? 'resets' : 'stays',
      attention: each.attention && !lister,
    }));
    const compared = { manifest, live, result: withDifferences(result, differences) };
    if (lister)
      return {
        ...compared,
        result: { ...compared.result, hint: `${lister.title} deploys it.` },
        isSafe: false,
      };
    if (isApplied || !differences.some(({ kind, attention }) => attention && kind !== 'extra'))
      return { ...compared, isSafe: true };
    const obstacle =
      (live && whatWouldBeLost(live, manifest)) ?? (await whyNotApplicable(session, type, manifest));
    return {
      ...compared,
      result: { ...compared.result, staleCrd: true, hint: obstacle },
      isSafe: !obstacle,
    };
  }

  async function work(inspection: Inspected): Promise<ComparedCrd> {
    const { subject } = inspection;
    const { live, deployer } = subject;
    if (deployer.handsOff)
      return { manifest, live, result: { ...known, ...deployer.handsOff, status: 'skipped' }, isSafe: false };
    const { differences } = await inspection.values();
    return judge(
      { ...known, subject },
      differences.map((each) => judgeDifference(subject, each)),
      live,
    );
  }

  return inspect<ComparedCrd | undefined>(
    session,
    { type, result: known },
    undefined,
    { ...step, work },
    (error) =>
      error instanceof ObjectGone
        ? judge(known, [
            {
              path: [],
              kind: 'missing',
              owners: [],
              by: appliesCrd(job, undefined) ? 'deployer' : 'nobody',
              attention: true,
            },
          ])
        : hasCode(error, 403)
          ? undefined
          : { manifest, result: failed(known, error), isSafe: false },
  );
}

/** The live CRD may be the newer one. The server then drops from each stored object what the chart's schema lacks. */
function whatWouldBeLost(live: KubeObject, manifest: KubeObject): string | undefined {
  const lost = listAt(live, 'spec', 'versions').flatMap((version) => {
    const name = textAt(version, 'name') ?? '';
    const [now, coming] = [live, manifest].map((crd) => schemaIn(crd, `/${name}`));
    return coming === undefined
      ? [`the version ${name}`]
      : fieldsLost(now, coming).map((path) => `${path} in ${name}`);
  });
  if (lost.length === 0) return undefined;
  return `The live one may be newer: the chart's lacks ${someOf(lost, 3)}. Applying it would drop what is stored there.`;
}

async function whyNotApplicable(
  session: Session,
  type: ResourceType,
  manifest: KubeObject,
): Promise<string | undefined> {
  const answer = await orUndefined(session.dryRuns(type, manifest).apply(manifest, 'helm', true));
  if (answer?.outcome === 'accepted') return undefined;
  return answer?.outcome === 'refused'
    ? `The server refuses the chart's: ${answer.message}`
    : "Applying the chart's could not be tried.";
}
