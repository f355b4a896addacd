import { field, fieldName, type Path } from '../fieldset/path.js';
import { LAST_APPLIED, type ObjectMeta } from './object.js';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const METADATA = field('metadata');

/** What old deployers noted for themselves. It is never guarded, and never counted as a change. */
export function isBookkeeping(path: Path, { labels }: Pick<ObjectMeta, 'labels'>): boolean {
  if (path.length !== 3 || path[0] !== METADATA) return false;
  const [, map, key = ''] = path.map(fieldName);
  if (map === 'annotations') return key === LAST_APPLIED || key.startsWith('meta.helm.sh/');
  if (map !== 'labels') return false;
  return key === 'helm.sh/chart' || (key === MANAGED_BY && labels?.[MANAGED_BY] === 'Helm');
}

/** All that `isBookkeeping` reads of an object. */
export function bookkeepingMarks({ labels }: ObjectMeta): Pick<ObjectMeta, 'labels'> {
  return { labels: { [MANAGED_BY]: labels?.[MANAGED_BY] ?? '' } };
}
