import { resolveScope } from '../../kube/index.js';
import { objectKey, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { clip } from '../../model/text/printable.js';
import { shellCommand } from '../../model/text/shell.js';
import { whyIgnored, type Config } from '../../policy/index.js';
import type { Session } from '../session.js';
import { appMembers, appsFor } from './app-members.js';
import { declaredBy } from './declared-objects.js';
import { typeAndLabelTest } from './job-scope.js';
import type { Job } from './subject.js';

const LONGEST_DESCRIPTION = 200;

/** Which objects a run that writes is about. */
export interface RunScope {
  /** For `history`. It is stored in the journal, so it must never hold a value. */
  description: string;
  invokedAs?: 'fix';
  /** Every namespace that it can cover, with `""` for cluster-scoped objects. Absent if it can cover any. */
  namespaces?: string[];
  covers(live: KubeObject): Promise<boolean>;
  /** Says where the journals are. */
  config?: Config;
}

/** The objects that a scope on the command line selects. */
export function runScopeOfJob(session: Session, job: Job): RunScope {
  const { scope, app, source, coversDeclared } = job;
  const { config } = job.policy;
  const namespaces = scope.namespaces.length > 0 ? scope.namespaces : [session.cluster.namespace];
  const declaredIn =
    (coversDeclared && source?.manifests?.flatMap(({ metadata }) => metadata.namespace ?? [])) || [];
  // A deploy command's manifests may name other namespaces than its own.
  const named = coversDeclared === 'only' && declaredIn.length > 0 ? [...new Set(declaredIn)] : namespaces;
  const everywhere =
    app !== undefined
      ? []
      : job.coversOnlyApps
        ? [job.appSources?.asksController ? '--argocd' : '--repo']
        : ['-A'];
  const words = [
    ...scope.args,
    ...(scope.allNamespaces ? everywhere : named.flatMap((name) => ['-n', name])),
    ...(scope.selector ? ['-l', scope.selector] : []),
    ...(app === undefined ? [] : ['--app', app]),
    ...scope.excludeNamespaces.flatMap((name) => ['--exclude-namespace', name]),
    ...scope.excludeTypes.flatMap((name) => ['--exclude-type', name]),
  ];

  async function covers(live: KubeObject): Promise<boolean> {
    if (coversDeclared === 'only') return source?.find(live) !== undefined && !whyIgnored(config, live);
    const { namespace } = live.metadata;
    const { reads } = await resolveScope(session.cluster, session.discovery, scope);
    const isRead = reads.some(
      (read) =>
        read.type.kind === live.kind &&
        (read.namespace ?? namespace) === namespace &&
        read.among?.has(namespace ?? '') !== false,
    );
    if (
      !isRead ||
      !typeAndLabelTest(session, job)(declaredBy(live, session.discovery)) ||
      whyIgnored(config, live)
    )
      return false;
    return (app ?? job.rendered) === undefined || (await appMembers(await appsFor(session, job), job))(live);
  }

  return {
    description: shorten(shellCommand(words)),
    invokedAs: job.invokedAs,
    namespaces: scope.allNamespaces ? undefined : [...new Set([...namespaces, ...declaredIn, ''])],
    covers,
    config,
  };
}

/** Exactly these objects, as for a saved plan. `origin` says where the list is from. */
export function runScopeOfObjects(
  origin: string,
  objects: readonly ObjectRef[],
  config: Config | undefined,
): RunScope {
  const keys = new Set(objects.map(objectKey));
  const namespaces = [...new Set(objects.map(({ namespace = '' }) => namespace))];
  const places = namespaces.filter(Boolean).join(', ');
  return {
    description: shorten(places ? `${origin}, in ${places}` : origin),
    namespaces,
    covers: (live) => Promise.resolve(keys.has(objectKey(refOf(live)))),
    config,
  };
}

const shorten = (text: string) => clip(text, LONGEST_DESCRIPTION);
