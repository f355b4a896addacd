import type { Change, Forecast } from '../forecast/index.js';
import { formatPath, type Path } from '../model/fieldset/path.js';

// What journals and saved plans have in common.

/** Which cluster a file was written for. */
export interface ClusterStamp {
  /** kube-system's uid, or where that could not be read the server's URL. */
  id: string;
  server: string;
  context: string;
}

export type StoredChange = Omit<Change, 'path'> & { path: string; elements: Path };
export interface StoredForecast extends Omit<Forecast, 'changes' | 'byController' | 'later'> {
  changes: StoredChange[];
  byController?: StoredChange[];
  later?: StoredChange[];
}

/** The address decides only where one of the two could not read the uid. */
export function isSameCluster(a: ClusterStamp, b: ClusterStamp): boolean {
  return a.id === a.server || b.id === b.server ? a.server === b.server : a.id === b.id;
}

export function describeCluster({ context, server }: ClusterStamp): string {
  return `context "${context}" at ${server}`;
}

export function storeForecast({ changes, byController, later, ...forecast }: Forecast): StoredForecast {
  const store = ({ path, ...rest }: Change) => ({ path: formatPath(path), elements: path, ...rest });
  return {
    ...forecast,
    changes: changes.map(store),
    byController: byController?.map(store),
    later: later?.map(store),
  };
}

export function loadForecast({ changes, byController, later, ...stored }: StoredForecast): Forecast {
  const load = ({ elements, ...rest }: StoredChange) => ({ ...rest, path: elements });
  return {
    ...stored,
    changes: changes.map(load),
    byController: byController?.map(load),
    later: later?.map(load),
  };
}
