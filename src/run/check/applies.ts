import pMap from 'p-map';
import {
  copiesIn,
  lostApi,
  manifestsIn,
  revisionsOf,
  upgradedFrom,
  type Apps,
  type Lister,
  type ReleaseName,
  type Stated,
} from '../../deployers/index.js';
import { objectKey, stubOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { isFailing } from '../../repair/index.js';
import { appMembers } from '../load/app-members.js';
import { compareChartCrds } from '../load/chart-crds.js';
import type { Listed } from '../load/listed.js';
import type { Job } from '../load/subject.js';
import { eachCandidate } from '../pipeline.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Progress, Results } from '../ui.js';
import { refusedUnsent } from './deploy-findings.js';
import { ABSENT, candidateFor, checkManifest, isServed, type Checkable, type Input } from './manifest.js';
import { checkNewObject } from './new-object.js';
import type { Placed } from './placed.js';
import { withinQuotas, type Creation } from './quota.js';
import { blamingStaleCrd, crdVerdicts } from './stale-crds.js';
import type { Verdicts } from './verdicts.js';

interface Gathering {
  verdicts: Verdicts;
  results: Results;
  /** The app whose manifests these all are, if the user has said so. */
  own?: Lister;
  /** What the deployer stores of the deploy, which counts against a quota too. */
  record?: KubeObject;
}

/** Gives each manifest the verdict on its apply. One that has been refused already is not sent. */
export async function checkApplies(
  session: Session,
  job: Job,
  placed: Placed[],
  { verdicts, results, own, record }: Gathering,
  progress: Progress,
): Promise<void> {
  const { concurrency } = session.connection;
  const crds = job.crds ? await compareChartCrds(session, job, job.crds, results) : [];
  const [deployers, releases] = [new Map<string, Stated>(), new Map<string, ReleaseName>()];
  const input: Input = {
    isMember:
      own || job.rendered || job.app === undefined ? undefined : await appMembers(await session.apps(), job),
    own,
    onLoaded({ deployer: { manager, clientSide }, release }) {
      if (manager !== undefined)
        deployers.set(`${manager} ${!clientSide}`, { manager, serverSide: !clientSide });
      if (release) releases.set(`${release.namespace}/${release.name}`, release);
    },
  };

  const candidates = placed
    .map((each) => candidateFor(session, each))
    .filter(({ result }) => !verdicts.isFailing(result));
  const order = new Map(candidates.map(({ result }, index) => [objectKey(result), index]));
  const absent: ObjectResult[] = [];
  const visit = (candidate: Checkable, listed: Listed) =>
    checkManifest(session, job, candidate, listed, input);
  const options = { progress, verb: 'Checking', lists: 'by-namespace' } as const;
  for await (const result of eachCandidate(session, candidates, visit, options)) {
    if (result?.apply === ABSENT) absent.push(result);
    else if (result) verdicts.add(blamingStaleCrd(result, result.subject?.next, crds));
  }

  // A new object has no evidence of its own. If all the others have one deployer, that will create it.
  const [usual, second] = deployers.values();
  const isStated = (job.stated ?? job.policy.to ?? job.rendered) !== undefined;
  const creation = isStated ? job : { ...job, stated: own?.stated ?? (second ? undefined : usual) };
  absent.sort((a, b) => (order.get(objectKey(a)) ?? 0) - (order.get(objectKey(b)) ?? 0));
  const tryNew = async (result: ObjectResult): Promise<Creation> => {
    const manifest = job.source?.find(stubOf(result)) ?? recordedManifest(await session.apps(), result);
    return {
      manifest,
      result: blamingStaleCrd(await checkNewObject(session, result, manifest, creation), manifest, crds),
    };
  };
  const created = await withinQuotas(session, await pMap(absent, tryNew, { concurrency }), job, record);
  for (const { result, manifest } of created) verdicts.add(result, manifest);

  const more = await Promise.all([
    refusedHooks(session, job),
    crdVerdicts(session, job, crds),
    // A Helm command's own dry run has read its record.
    job.source && !job.stated?.byCommand ? lostApisIn(session, [...releases.values()]) : [],
  ]);
  for (const result of more.flat()) verdicts.add(result);
}

/** With no source, an object that has been deleted comes back from its release's record. */
function recordedManifest({ releases }: Apps, ref: ObjectRef): KubeObject {
  const [revision] = releases.listing(ref).flatMap(revisionsOf);
  return copiesIn(revision, ref).at(-1) ?? stubOf(ref);
}

/** A hook is created at each run. Only one that the server refuses is reported. */
async function refusedHooks(session: Session, job: Job): Promise<ObjectResult[]> {
  async function tryHook(manifest: KubeObject): Promise<ObjectResult> {
    const { result } = candidateFor(session, { manifest, namespace: manifest.metadata.namespace ?? '' });
    return checkNewObject(session, result, manifest, job, { mayExist: true });
  }
  const tried = await pMap(job.hooks ?? [], tryHook, { concurrency: session.connection.concurrency });
  return tried.filter(({ apply }) => isFailing(apply));
}

async function lostApisIn(session: Session, names: ReleaseName[]): Promise<ObjectResult[]> {
  const { releases } = await session.apps();
  return names.flatMap((name) => {
    const release = releases.get(name);
    const revision = release && upgradedFrom(release);
    return (revision ? manifestsIn(revision) : []).flatMap((manifest) => {
      const candidate = candidateFor(session, {
        manifest,
        namespace: manifest.metadata.namespace ?? name.namespace,
      });
      const { message, hint } = lostApi(manifest);
      return isServed(session, candidate) === false
        ? withVerdict(candidate.result, refusedUnsent(message, hint))
        : [];
    });
  });
}
