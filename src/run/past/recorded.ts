import { mergeOver, type Promised } from '../../forecast/index.js';
import { readObject, type ResourceType } from '../../kube/index.js';
import type { JsonObject } from '../../model/json/value.js';
import type { KubeObject, ManagedFieldsEntry } from '../../model/object/object.js';
import { DELETER, ownedFields, parseEntries, type Entry } from '../../model/ownership/entry.js';
import type { Versions } from '../../model/ownership/versions.js';
import { loadForecast, type IntentRecord } from '../../records/index.js';
import type { Session } from '../session.js';

/** One object's writes, oldest first. */
export type History = [RecordedWrite, ...RecordedWrite[]];

export type RecordedWrite = Omit<IntentRecord, 'type' | 'time'>;

export type Found =
  | { gone: 'deleted' | 'recreated' }
  | { gone?: undefined; type: ResourceType; versions: Versions; live: KubeObject };

/** Reads the object that a journal names, at the version its paths are meant in. */
export async function findRecorded(session: Session, record: RecordedWrite): Promise<Found> {
  const type = session.typeOf(record);
  const versions = await session.versions.complete(type);
  const apiVersion = versions.served.includes(record.apiVersion) ? record.apiVersion : versions.main;
  const live = await readObject(session.cluster, type, { ...record, apiVersion });
  if (!live) return { gone: 'deleted' };
  return live.metadata.uid === record.uid ? { type, versions, live } : { gone: 'recreated' };
}

/** What an object's writes did, and what they said would follow. */
export function promisedBy(history: History): Promised {
  const [first] = history;
  const last = history.at(-1) ?? first;
  const forecasts = history.flatMap(({ forecast }) => (forecast ? loadForecast(forecast) : []));
  const recorded = history.map(({ values }) => values).filter((values) => values !== undefined);
  const allFields = ownedFields(parseEntries(history.flatMap(({ before }) => before)));
  return {
    before: lastingEntries(first.before),
    after: lastingEntries(last.after),
    target: last.target,
    changes: forecasts.flatMap(({ changes }) => changes),
    besides: forecasts.flatMap(({ byController = [], later = [] }) => [...byController, ...later]),
    leftToApply: forecasts.flatMap(({ later = [] }) => later.filter(({ byManifest }) => !byManifest)),
    valueless: first.valueless,
    values:
      recorded.length > 0
        ? recorded.reduce((all, more) => mergeOver(all, more, allFields) as JsonObject)
        : undefined,
  };
}

export function lastingEntries(managedFields: ManagedFieldsEntry[] | undefined): Entry[] {
  return parseEntries(managedFields).filter(({ manager }) => manager !== DELETER);
}
