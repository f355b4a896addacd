import { mapChanges, type Change, type Forecast } from '../forecast/index.js';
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
export type StoredForecast = Forecast<StoredChange>;

/** The address decides only where one of the two could not read the uid. */
export function isSameCluster(a: ClusterStamp, b: ClusterStamp): boolean {
  return a.id === a.server || b.id === b.server ? a.server === b.server : a.id === b.id;
}

export function describeCluster({ context, server }: ClusterStamp): string {
  return `context "${context}" at ${server}`;
}

export function storeForecast(forecast: Forecast): StoredForecast {
  return mapChanges(forecast, ({ path, ...rest }) => ({ path: formatPath(path), elements: path, ...rest }));
}

export function loadForecast(stored: StoredForecast): Forecast {
  return mapChanges(stored, ({ elements, ...rest }) => ({ ...rest, path: elements }));
}
