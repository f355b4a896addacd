// Plays the deployer of a case, sending its manifest as that deployer would.
import { LAST_APPLIED, withLastApplied } from '../api.js';
import { threeWayMerge } from '../overlay.js';

const FLUX = 'kustomize-controller';

/** Some of the fields whose Go type cannot tell a zero value from none. */
const OMITTED_WHEN_ZERO = ['hostNetwork', 'hostPID', 'hostIPC', 'paused', 'minReadySeconds', 'readOnly'];

export const lastApply = (story) => story.setup.findLast((step) => step.apply);

export function deploy(api, story, manifest, options) {
  const deployer = story.by ?? lastApply(story)?.as ?? FLUX;
  if (isClientSide(story)) return applyClientSide(api, deployer, manifest, options);

  // Helm 4 does not force, which matters to the cases that have a verdict.
  const force = !story.unforced && !(story.verdict && deployer === 'helm');
  return api.apply(deployer, deployer === FLUX ? asFluxSends(manifest) : manifest, { force, ...options });
}

function isClientSide({ by, setup }) {
  const own = setup.filter(({ as }) => by !== undefined && as === by);
  return own.some((step) => step.clientSideApply ?? step.clientSideSync) && !own.some((step) => step.apply);
}

async function applyClientSide(api, deployer, manifest, options) {
  const live = await api.get(manifest);
  const last = JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '{}');
  return api.replace(deployer, threeWayMerge(live, last, withLastApplied(manifest)), options);
}

/** Flux passes a built-in kind through its Go type before it applies. */
function asFluxSends(manifest) {
  if (manifest.apiVersion.includes('.example.com/')) return manifest;
  const omitZero = (name, value) =>
    OMITTED_WHEN_ZERO.includes(name) && (value === false || value === 0) ? undefined : value;
  return JSON.parse(JSON.stringify(manifest, omitZero));
}
