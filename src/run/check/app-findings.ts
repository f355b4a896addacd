import { appName, idOfApp } from '../../deployers/index.js';
import { isNamespaceMissing } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { jsonEqual } from '../../model/json/value.js';
import { nameOfObject } from '../../model/object/names.js';
import { objectKey, refOf, stubOf } from '../../model/object/object.js';
import { someOf } from '../../model/text/words.js';
import type { RenderedApps } from '../load/rendered-apps.js';
import type { Job } from '../load/subject.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';
import { refusedUnsent } from './deploy-findings.js';
import type { Verdicts } from './verdicts.js';

/** What only all the manifests of the apps can show: a namespace that nothing creates, and apps whose own objects were not checked. */
export async function addAppFindings(
  session: Session,
  { app, scope }: Job,
  rendered: RenderedApps,
  { verdicts, results }: { verdicts: Verdicts; results: Results },
): Promise<void> {
  // An app that was not rendered may be the one that creates a namespace.
  if (app === undefined && scope.allNamespaces && !results.isIncomplete)
    for (const result of await inNoNamespace(session, rendered)) verdicts.add(result);

  const changed = verdicts.changedApps.filter(
    ({ live, next }) => !rendered.has(idOfApp(appName(live))) && !jsonEqual(live.spec, next.spec),
  );
  for (const [what, apps] of [
    ['changed', changed.map(({ live }) => refOf(live))],
    ['new', verdicts.newApps],
  ] as const)
    if (apps.length > 0)
      results.warn(
        `What these ${what} apps will deploy was not checked: ${someOf(apps.map(nameOfObject).sort(), 10)}.`,
      );
}

async function inNoNamespace({ cluster }: Session, rendered: RenderedApps): Promise<ObjectResult[]> {
  const refused: ObjectResult[] = [];
  const manifests = rendered.all.flatMap((each) => each.manifests);
  for (const [name, own] of groupBy(manifests, ({ metadata }) => metadata.namespace)) {
    if (name === undefined) continue;
    const ref = { apiVersion: 'v1', kind: 'Namespace', name };
    const isComing =
      rendered.declaring(ref).length > 0 ||
      rendered.all.some(
        ({ lister, hooks }) =>
          lister.app?.makesUnlisted?.(stubOf(ref)) === true ||
          hooks.some((hook) => objectKey(refOf(hook)) === objectKey(ref)),
      );
    if (isComing || !(await isNamespaceMissing(cluster, name))) continue;
    const verdict = refusedUnsent(`the namespace ${name} does not exist`, 'Add it to the manifests.');
    refused.push(
      ...own.map((each) =>
        withVerdict({ context: cluster.context, ...refOf(each), basis: 'source', status: 'review' }, verdict),
      ),
    );
  }
  return refused;
}
