import { appTitle } from '../../../deployers/index.js';
import type { Risk } from '../../../guards/index.js';
import { memoized } from '../../../model/memo.js';
import type { ObjectReport } from '../../model.js';
import { byRisk, collect } from '../../totals.js';
import type { Names } from '../words.js';

// What a report has to say besides its totals, for the table, Markdown and HTML alike. Nothing here is escaped.

export interface Finding {
  /** What it has in common with its neighbours: an app, or a cause. */
  group?: string;
  risk?: Risk;
  objects?: ObjectReport[];
  path?: string;
  value?: string;
  text?: string;
  details?: Detail[];
  /** Only `-o wide` has room for these. */
  wideDetails?: Detail[];
  command?: string;
  /** A guard holds the field. `takeWith` is the flag that overrides it, where one does. */
  guarded?: { takeWith?: string };
}

/** A line under a finding. `code` follows the text, and can be copied. */
export interface Detail {
  path?: string;
  text: string;
  code?: string;
}

export interface Topic {
  title: string;
  note?: string;
  /** The gravest first, so that a format which is short of room can leave off the end. */
  findings: Finding[];
  /** What a table calls the findings' `group` and `text`. */
  labels?: { group?: string; text?: string };
  /** `failure` is never folded away, `main` gets the most room, and `minor` can start folded. */
  weight?: 'failure' | 'main' | 'minor';
  /** The totals count it. Of the tables only `-o wide` lists it, and Markdown folds it. */
  isAside?: true;
}

/** One finding for each distinct thing that the objects have, with those that have it, the riskiest first. */
export function findingsOf(
  objects: readonly ObjectReport[],
  describe: (object: ObjectReport) => Finding[],
): Finding[] {
  const keyOf = ({
    group,
    path,
    value,
    text,
    command,
    wideDetails,
    details = wideDetails,
    guarded,
  }: Finding) =>
    [group, path, value, text, command, guarded?.takeWith, details && JSON.stringify(details)].join('\0');
  const shared = collect(objects, describe, memoized(keyOf));
  return byRisk(
    shared.map(({ item, objects }) => ({ ...item, objects })),
    ({ risk }) => risk,
  );
}

/** The app or release that deploys the object. */
export function appOf(
  { app, release, context }: ObjectReport,
  { severalContexts }: Names,
): string | undefined {
  const title = app ? appTitle(app) : release && `Helm release ${release.namespace}/${release.name}`;
  return title && severalContexts ? `${title} in ${context ?? ''}` : title;
}

/** Never folded away, and yet no failure. */
export const isCaution = ({ title }: Pick<Topic, 'title'>): boolean =>
  title === 'Warnings' || title === 'Unknown managers';

export const hasFindings = ({ findings }: Topic): boolean => findings.length > 0;
