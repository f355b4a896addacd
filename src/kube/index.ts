export type { Cluster } from './cluster.js';
export { connect, listContexts, type ConnectOptions } from './connect.js';
export {
  apiVersionOf,
  discover,
  findType,
  type Discovery,
  type ResourceType,
} from './discovery/discovery.js';
export { matchTypes, parseScopeArgs, type ScopeArg, type TypeNames } from './discovery/scope-syntax.js';
export { resolveScope, type Scope } from './discovery/scope.js';
export { VersionCatalog } from './discovery/versions.js';
export { ApiError, hasCode, isRequestError, orUndefined, UNMERGEABLE } from './errors.js';
export { AdmissionHooks } from './read/admission.js';
export { listObjects, listScope } from './read/list.js';
export { Neighbours } from './read/neighbours.js';
export { clusterId, readObject } from './read/objects.js';
export { listPages, METADATA_LIST, type ListOptions } from './read/pages.js';
export { dryRunApply, ServerDryRuns } from './write/dry-run.js';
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
