import { fieldName, type Path } from '../fieldset/path.js';
import { qualifiedKind, type ObjectType } from './object.js';

const ANNOTATIONS = [
  /^(csi\.)?volumes?\.((alpha|beta)\.)?kubernetes\.io\/(?!storage-class$|mount-options$)/,
  /^pv\.kubernetes\.io\//,
  /^deployment\.kubernetes\.io\//,
  /^endpoints\.kubernetes\.io\//,
  /^autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)$/,
  /^batch\.kubernetes\.io\//,
  /^control-plane\.alpha\.kubernetes\.io\/leader$/,
  /^node\.alpha\.kubernetes\.io\/ttl$/,
  /^kubernetes\.io\/service-account\.uid$/,
];

const LABELS = [
  /^batch\.kubernetes\.io\//,
  /^(pod-template-hash|controller-revision-hash|controller-uid|pod-template-generation)$/,
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index)$/,
  /^kubernetes\.io\/legacy-token-/,
];

/** By type, the fields of `spec` that a controller or the scheduler fills in. */
const SPEC_FIELDS = new Map([
  ['PersistentVolumeClaim', ['volumeName']],
  ['Pod', ['nodeName']],
  ['Node', ['podCIDR', 'podCIDRs', 'providerID']],
]);

/**
 * Whether one of Kubernetes' own controllers writes this field. Its entry is no guide: after a restore, or the first
 * apply to an untracked object, another manager owns what the controllers wrote.
 */
export function isWrittenByKubernetes(type: ObjectType, path: Path): boolean {
  const [top, second = '', key = ''] = path.map(fieldName);
  if (top === 'spec') return SPEC_FIELDS.get(qualifiedKind(type))?.includes(second) ?? false;
  return top === 'metadata' && isKubernetesMark(second, key);
}

/** `map` is `labels` or `annotations`. */
export function isKubernetesMark(map: string | undefined, key: string): boolean {
  const patterns = map === 'labels' ? LABELS : map === 'annotations' ? ANNOTATIONS : [];
  return patterns.some((pattern) => pattern.test(key));
}
