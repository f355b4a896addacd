import { isMadeByCluster } from '../../../compare/index.js';
import { isAppType, wordsToMark, type Lister } from '../../../deployers/index.js';
import { memoized } from '../../../model/memo.js';
import { fullName } from '../../../model/object/names.js';
import { isCrd, objectKey, qualifiedKind, refOf, type KubeObject } from '../../../model/object/object.js';
import { someOf } from '../../../model/text/words.js';
import type { Hazard } from '../../../repair/index.js';
import type { RenderedApps } from '../../load/rendered-apps.js';
import type { ObjectResult } from '../../result.js';
import type { Session } from '../../session.js';
import { Users } from '../../whole/users.js';
import type { Verdicts } from '../verdicts.js';
import type { Consent } from './consent.js';
import type { Doomed, Going } from './doomed.js';

const VOLUMES = ['PersistentVolumeClaim', 'PersistentVolume'];

type Judgement = Pick<ObjectResult, 'hint' | 'command' | 'usedBy'> & { hazard?: Hazard };

/** Gives a verdict to each object that would be deleted or let go of, and says which deletions need consent. */
export async function reportDeletions(
  session: Session,
  doomed: Doomed,
  verdicts: Verdicts,
  consent: Consent,
  rendered?: RenderedApps,
): Promise<void> {
  const { listings, results } = doomed;
  const all = [...doomed.going.values()];
  const listers = new Map<KubeObject, Lister[]>();
  for (const { live } of [...all, ...doomed.abandoned.values()])
    listers.set(live, await listings.listersOf(live));

  // What a controller has made, it would make again. A claim's data, an app's objects and what someone lists, it would not.
  const isShown = ({ live, by, cause }: Going) =>
    !cause ||
    by !== undefined ||
    !isMadeByCluster(live) ||
    isVolume(live) ||
    isAppType(live) ||
    Boolean(listers.get(live)?.length);
  const shownCauseOf = ({ cause }: Going): Going | undefined =>
    cause && (isShown(cause) ? cause : shownCauseOf(cause));
  const shown = all.filter(isShown);
  consent.resolve(
    shown.flatMap((going) => [going, shownCauseOf(going) ?? going]).map(({ live }) => refOf(live)),
    [...doomed.listers.keys()],
  );

  const gone = new Set(
    all.filter(({ isRecreated }) => !isRecreated).map(({ live }) => objectKey(refOf(live))),
  );
  const users = new Users(session, results, false, {
    deployed: verdicts.references,
    goes: (ref) => gone.has(objectKey(ref)),
  });
  const wordsToForget = memoized((lister: Lister) =>
    listings.wordsToForget(lister, doomed.listers.get(lister.id) ?? []),
  );

  async function judge({ live, by, cause, isContent, isRecreated }: Going): Promise<Judgement> {
    // An app that is about to take the object over may come too late.
    const claimants = [
      ...(listers.get(live) ?? []),
      ...(rendered?.declaring(refOf(live)).map(({ lister }) => lister) ?? []),
    ];
    const letsGo = ({ id }: Lister) =>
      doomed.listers.get(id)?.some(({ metadata }) => metadata.uid === live.metadata.uid);
    const rivals = [...new Map(claimants.map((each) => [each.id, each])).values()].filter(
      (each) => !isRecreated && !letsGo(each),
    );
    const needing = isRecreated ? [] : await users.of(live);
    const usedBy = needing.length > 0 ? needing : undefined;
    if (rivals.length > 0) {
      const mark = by?.lister.keepMark(live, by.occasion);
      const words = mark ? wordsToMark([live], mark) : by && wordsToForget(by.lister);
      const wayOut = mark
        ? ' To keep it:'
        : words
          ? ' All of the release has moved. Do not uninstall it, but have Helm forget it:'
          : by
            ? ' To keep it, first upgrade the release with helm.sh/resource-policy: keep on it.'
            : '';
      const hint = `${rivals.map(({ title }) => title).join(' and ')} ${rivals.length > 1 ? 'list' : 'lists'} it too.${wayOut}`;
      return { hazard: 'contested', hint, command: words && session.kubectl(words), usedBy };
    }
    const use = usedBy && `${someOf(usedBy, 3)} still ${usedBy.length > 1 ? 'need' : 'needs'} it.`;
    if (isVolume(live))
      return {
        hazard: 'data',
        hint: ['Its data may be lost for good.', use].filter(Boolean).join(' '),
        usedBy,
      };
    if (isContent)
      return {
        hazard: 'data',
        hint: `It goes only because its ${cause && isCrd(cause.live) ? 'CRD' : 'Namespace'} does.`,
        usedBy,
      };
    return usedBy ? { hazard: 'in-use', hint: use, usedBy } : {};
  }

  const outcomeOf = (live: KubeObject): ObjectResult => ({
    context: session.cluster.context,
    ...refOf(live),
    status: 'review',
    listedBy: listers.get(live)?.map(({ id }) => id),
  });

  for (const going of shown) {
    const { live } = going;
    if (verdicts.isFailing(refOf(live))) continue;
    const { hazard, ...advice } = await judge(going);
    const cause = shownCauseOf(going);
    const deletion = {
      because: cause && fullName(refOf(cause.live)),
      hazard,
      allowed: (hazard && consent.covers(going)) || undefined,
    };
    const recreation = verdicts.recreationOf(refOf(live));
    if (recreation?.apply && going.isRecreated)
      verdicts.add({ ...recreation, ...advice, apply: { ...recreation.apply, ...deletion } });
    else
      verdicts.add({
        ...outcomeOf(live),
        ...advice,
        apply: { verdict: 'deletes', inTheWay: [], ...deletion },
      });
  }
  for (const { live, why } of doomed.abandoned.values())
    if (!verdicts.isFailing(refOf(live)))
      verdicts.add({ ...outcomeOf(live), hint: why, apply: { verdict: 'abandons', inTheWay: [] } });
  for (const warning of listings.warnings)
    results.warn(`Another deployer may list what would be deleted. ${warning}`);
}

const isVolume = (live: KubeObject) => VOLUMES.includes(qualifiedKind(live));
