import type { Subject } from '../../compare/index.js';
import {
  isAboutChangedRules,
  mergeOver,
  schemaChangeFor,
  type DryRunResult,
  type DryRuns,
  type Sending,
} from '../../forecast/index.js';
import { withoutPaths, withPlacements, type Placement } from '../../model/fieldset/edit.js';
import { field, fieldPath, keyedItem, type Element } from '../../model/fieldset/path.js';
import { setOf } from '../../model/fieldset/set.js';
import { getField, listAt, textAt, type Json, type JsonObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import type { Session } from '../session.js';
import { faultUnderComingRules } from './coming-rules.js';
import { EarlierObjects } from './earlier-objects.js';
import type { Instructions } from './subject.js';

/**
 * An object's dry runs, as the server will answer them once the deploy's earlier objects are in place. What the server
 * cannot accept before that is left out of each request, and put back into its answer.
 */
export function inDeploy(
  runs: DryRuns,
  session: Session,
  { live, deployer }: Pick<Subject, 'live' | 'deployer'>,
  instructions: Instructions,
  manifest = instructions.source?.find(live),
): DryRuns {
  const earlier = manifest && EarlierObjects.of(session, instructions);
  if (!earlier) return runs;

  async function attempt<Body extends JsonObject>(
    earlier: EarlierObjects,
    manifest: KubeObject,
    body: Body,
    send: (body: Body) => Promise<DryRunResult>,
    sending?: Sending,
  ): Promise<DryRunResult> {
    const schemas = isBuiltIn(manifest.apiVersion) ? undefined : await earlier.schemasFor(manifest);
    const changeFor = (value: Json) => schemas && schemaChangeFor(value, schemas.now, schemas.coming);
    const [ofManifest, change] = [sending && changeFor(manifest), changeFor(body)];
    const isStrict = sending?.isStrict === true || !deployer.clientSide;
    const fault = ofManifest
      ? await faultUnderComingRules(ofManifest, live, isStrict)
      : sending && earlier.clashOfNodePorts(manifest);
    if (fault) return { outcome: 'refused', message: fault };

    let withheld = change?.gained ?? [];
    let answer = await send(
      withheld.length > 0 ? withoutPaths(body, setOf(withheld.map(({ path }) => path))) : body,
    );
    if (
      answer.outcome === 'refused' &&
      answer.message.includes('port is already allocated') &&
      !deployer.triesAllFirst
    ) {
      const freed = await earlier.nodePortsFreedFor(manifest);
      const { rest, placements } = withoutNodePorts(body, freed);
      if (placements.length > 0) [answer, withheld] = [await send(rest), placements];
    }
    if (answer.outcome === 'accepted' && withheld.length > 0)
      return { ...answer, object: withPlacements(answer.object, withheld).result as KubeObject };
    if (answer.outcome !== 'refused' || answer.isConflict) return answer;
    const isCured =
      (change && isAboutChangedRules(answer, change)) ||
      (!deployer.triesAllFirst && (await earlier.cures(answer, manifest)));
    if (!isCured) return answer;
    const fields = ownedFields(parseEntries(live.metadata.managedFields));
    return { outcome: 'accepted', object: mergeOver(live, body, fields) as KubeObject };
  }

  return {
    live: runs.live,
    neighbours: (type) => runs.neighbours(type),
    neighboursAfterDeploy: runs.neighboursAfterDeploy,
    allFields: () => runs.allFields(),
    content: (desired) => attempt(earlier, manifest, desired, (body) => runs.content(body)),
    create: (object, sending) =>
      attempt(earlier, manifest, object, (body) => runs.create(body, sending), sending),
    apply: (object, manager, force, sending) =>
      attempt(earlier, manifest, object, (body) => runs.apply(body, manager, force, sending), sending),
    merge: (patch, sending) =>
      attempt(earlier, manifest, patch.body, (body) => runs.merge({ ...patch, body }, sending), sending),
  };
}

/** A node port of 0 leaves the choice to the server. */
function withoutNodePorts<Body extends JsonObject>(
  service: Body,
  numbers: number[],
): { rest: Body; placements: Placement[] } {
  const found = listAt(service, 'spec', 'ports').flatMap((port, index) => {
    const value = getField(port, 'nodePort');
    const keys = { port: getField(port, 'port') ?? 0, protocol: textAt(port, 'protocol') ?? 'TCP' };
    return typeof value === 'number' && numbers.includes(value) ? { value, index, keys } : [];
  });
  const pathAt = (item: Element) => [...fieldPath('spec', 'ports'), item, field('nodePort')];
  return {
    rest: withPlacements(
      service,
      found.map(({ index }) => ({ path: pathAt(`i:${index}`), value: 0 })),
    ).result as Body,
    placements: found.map(({ keys, value }) => ({ path: pathAt(keyedItem(keys)), value })),
  };
}
