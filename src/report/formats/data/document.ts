import type { ObjectReport, Report } from '../../model.js';

// The document that `-o json` and `-o yaml` both print, in the parts in which they stream it.
// schema/report.schema.json describes it.

export function documentHead({ command, preview, contexts }: Report) {
  return { schemaVersion: 1, command, preview, contexts };
}

export function documentTail({ errors, warnings, summary, journals, next }: Report) {
  return { errors, warnings, summary, journals, next };
}

export function objectParts(object: ObjectReport) {
  const { context, apiVersion, kind, namespace, name, fields, forecast, ...rest } = object;
  return {
    head: { context, apiVersion, kind, namespace, name, ...rest },
    fields,
    forecast: forecast && { ...forecast, changes: forecast.changes.map(({ elements, ...change }) => change) },
  };
}
