import { UsageError } from '../../errors.js';
import type { Scope } from '../../kube/index.js';
import { setOf, type FieldSet, type Path } from '../../model/fieldset/index.js';
import type { KubeObject } from '../../model/object/index.js';
import { buildTree, parseEntries, type OwnerTree } from '../../model/ownership/index.js';
import type { Owner, Plan } from '../../plan/index.js';
import { maySuggestTaking, roleOf, type Policy } from '../../policy/index.js';
import { findField, outlineOf, type ObjectReport, type Outline } from '../../report/index.js';
import { answerFor, type Answer, type Subject } from './answer.js';

export interface Question {
  /** `TYPE/NAME` */
  object: string;
  namespace?: string;
  path?: string;
  policy: Policy;
}

export interface Explanation {
  report: ObjectReport;
  owners: Owner[];
  /** The whole object, or the field that was asked about. */
  outline: Outline;
  answer?: Answer;
  warnings: string[];
}

export async function explain(
  question: Question,
  report: ObjectReport,
  warnings: string[],
  subject: Subject,
): Promise<Explanation> {
  const whole = outlineOf(subject.object, subject.tree, subject.shape);
  const outline = question.path === undefined ? whole : findField(whole, question.path);
  const answer = outline === whole ? undefined : await answerFor(subject, outline, question.policy);
  const allWarnings = [...new Set([...warnings, ...(report.warnings ?? [])])];
  return { report, owners: [...subject.tree.involved], outline, answer, warnings: allWarnings };
}

export function treeOf(object: KubeObject, { target }: Plan, policy: Policy): OwnerTree<Owner> {
  return buildTree(
    parseEntries(object.metadata.managedFields).map(({ fields, time, ...identity }) => {
      const role = roleOf(identity, object, target, policy.from);
      const takeable = role === 'live' && maySuggestTaking(identity, object);
      const owner: Owner = { ...identity, role, ...(takeable && { takeable }) };
      return [owner, fields] as const;
    }),
  );
}

export function scopeOfQuestion({ object, namespace }: Question): Scope {
  if (!object.includes('/')) {
    throw new UsageError(
      `"${object}" is not of the form TYPE/NAME.`,
      'Name one object, as in: fieldmend explain deployment/web',
    );
  }
  const namespaces = namespace === undefined ? [] : [namespace];
  return { args: [object], namespaces, allNamespaces: false, excludeNamespaces: [], excludeTypes: [] };
}

/** With no server to search, `--orphans` is taken to find the one unowned path that was asked about. */
export function presumedOrphans(policy: Policy, orphan: Path | undefined): FieldSet | undefined {
  return orphan && policy.orphans ? setOf([orphan]) : undefined;
}
