import { mapChanges } from '../../../forecast/index.js';
import { pickRef } from '../../../model/object/object.js';
import type { ChangeReport, ObjectReport, Report } from '../../model.js';

// The document that `-o json` and `-o yaml` both print, in the parts in which they stream it.
// schema/report.schema.json describes it.

export function documentHead({ command, preview, contexts }: Report) {
  return { schemaVersion: 1, command, preview, contexts };
}

export function documentTail(report: Report) {
  const { command, preview, contexts, objects, invokedAs, hidesValues, ...tail } = report;
  return tail;
}

export function objectParts({
  fields,
  forecast,
  differences,
  leftToDeploy,
  lacksNamespace,
  ...rest
}: ObjectReport) {
  const head = { context: rest.context, ...pickRef(rest) };
  return {
    head: {
      ...head,
      ...rest,
      differences: differences?.map(withoutElements),
      leftToDeploy: leftToDeploy?.map(withoutElements),
    },
    fields,
    forecast: forecast && mapChanges(forecast, withoutElements),
  };
}

const withoutElements = <Item extends Pick<ChangeReport, 'elements'>>({ elements, ...item }: Item) => item;
