import type { ChangeReport, ObjectReport, Report } from '../../model.js';

// The document that `-o json` and `-o yaml` both print, in the parts in which they stream it.
// schema/report.schema.json describes it.

export function documentHead({ command, preview, contexts }: Report) {
  return { schemaVersion: 1, command, preview, contexts };
}

export function documentTail(report: Report) {
  const {
    errors,
    failing,
    expired,
    warnings,
    summary,
    skipped,
    generated,
    verdicts,
    bases,
    journals,
    runs,
    next,
  } = report;
  return {
    errors,
    failing,
    expired,
    warnings,
    summary,
    skipped,
    generated,
    verdicts,
    bases,
    journals,
    runs,
    next,
  };
}

export function objectParts(object: ObjectReport) {
  const { context, apiVersion, kind, namespace, name, fields, forecast, differences, leftToDeploy, ...rest } =
    object;
  return {
    head: {
      context,
      apiVersion,
      kind,
      namespace,
      name,
      ...rest,
      differences: differences && withoutElements(differences),
      leftToDeploy: leftToDeploy && withoutElements(leftToDeploy),
    },
    fields,
    forecast: forecast && {
      ...forecast,
      changes: withoutElements(forecast.changes),
      byController: forecast.byController && withoutElements(forecast.byController),
      later: forecast.later && withoutElements(forecast.later),
    },
  };
}

const withoutElements = <Item extends Pick<ChangeReport, 'elements'>>(items: Item[]) =>
  items.map(({ elements, ...item }) => item);
