import type { DeployerFacts, Subject } from '../../compare/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { withLiveValues } from '../apps/live-values.js';
import { marksOf } from '../helm/recorded.js';
import type { DeliveryFacts } from './facts.js';
import { asApplied, presumedAdded } from './manifest.js';

export type WantedStates = Pick<Subject, 'last' | 'next' | 'written' | 'alsoDeployed' | 'alsoNext'>;

/** The deployer's last and next manifest of the object, each as it is really applied. */
export function wantedStates(
  facts: DeliveryFacts,
  identity: Pick<DeployerFacts, 'manager' | 'names' | 'activeManagers' | 'clientSide'>,
): WantedStates {
  const { live, inGit, rendered, recorded, deployer, target, about, configuredManagers, pending } = facts;
  const coming = rendered ?? recorded?.next ?? recorded?.last;
  if (!coming || target === undefined) return {};
  const byApp = about?.app?.adds?.(live);
  const byHelm = rendered && facts.stated.release && marksOf(facts.stated.release);
  const adds = {
    labels: { ...recorded?.adds?.labels, ...byApp?.labels, ...byHelm?.labels },
    annotations: { ...recorded?.adds?.annotations, ...byApp?.annotations, ...byHelm?.annotations },
  };
  const presumed =
    recorded?.last || deployer?.addsOnlyMarks
      ? undefined
      : presumedAdded({ live, deployer: identity, next: coming, configuredManagers }, pending);
  const applied = (manifest: KubeObject) =>
    asApplied(
      manifest,
      live,
      adds,
      (map, key) => deployer?.marks.test(key) === true || presumed?.(map, key) === true,
    );
  const last = recorded?.last && applied(recorded.last);
  const others = {
    alsoDeployed: recorded?.alsoDeployed,
    alsoNext: rendered ? facts.renderedCopies : recorded?.alsoNext,
  };
  if (coming === recorded?.last) return { last, next: last, ...others };
  const asWritten = deployer?.sends?.(coming) ?? coming;
  const sent = applied(asWritten);
  const keptLive = about?.app?.keepsLive?.(inGit);
  return {
    last,
    next: keptLive ? withLiveValues(sent, live, keptLive) : sent,
    written: rendered && { last: recorded?.last, next: asWritten },
    ...others,
  };
}
