export type { Cluster, Request } from './cluster.js';
export { selectContext } from './config/context.js';
export { loadKubeconfig } from './config/kubeconfig.js';
export { readKubercDefaults } from './config/kuberc.js';
export { connect, listContexts, type ConnectOptions } from './connect.js';
export {
  apiVersionOf,
  discover,
  findType,
  typeName,
  type Discovery,
  type Gap,
  type ResourceType,
} from './discovery/discovery.js';
export { matchTypes, parseScopeArgs, type ScopeArg, type TypeNames } from './discovery/scope-syntax.js';
export { selectTypes } from './discovery/scope-types.js';
export { resolveScope, type Read, type ResolvedScope, type Scope } from './discovery/scope.js';
export { VersionCatalog } from './discovery/versions.js';
export { ApiError, hasCode, isRequestError, orUndefined } from './errors.js';
export { listObjects, listScope } from './read/list.js';
export { Neighbours } from './read/neighbours.js';
export { clusterId, isNamespaceMissing, readObject } from './read/objects.js';
export { listPages, METADATA_LIST, type ListOptions } from './read/pages.js';
export { mayDelete } from './read/user.js';
export { dryRun, ServerDryRuns, type SendDryRun } from './write/dry-run.js';
export { fingerprintOf, traceIn, type Write } from './write/write.js';
export {
  ConflictError,
  DivergedError,
  rehearse,
  UnconfirmedError,
  writeOwnership,
  type Outcome,
  type Recorder,
} from './write/writer.js';
