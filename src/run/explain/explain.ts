import { messageOf, UsageError } from '../../errors.js';
import { findDefaults, type DryRuns } from '../../forecast/index.js';
import type { Scope } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { setOf } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { buildTree } from '../../model/ownership/tree.js';
import { planObject } from '../../plan/index.js';
import { ownerOf, type Policy } from '../../policy/index.js';
import { describePlan, findField, outlineOf, type Explanation } from '../../report/index.js';
import { assess } from '../assess/assess.js';
import { checkApply, withVerdict } from '../check/verdict.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import { answerFor, type Simulation } from './answer.js';
import { deletionFromGit } from './deletion.js';

export interface Question extends Instructions {
  /** `TYPE/NAME` */
  object: string;
  namespace?: string;
  path?: string;
}

/** With a path it sends dry runs, and does without them where there is no server or it refuses. */
export async function explain(
  question: Question,
  subject: LoadedSubject,
  object: KubeObject,
  runs?: DryRuns,
): Promise<Explanation> {
  const planned = describePlan({ ...subject, live: object }, planObject(subject));
  const warnings = new Set(planned.warnings);
  const ask = async <T>(asking: (server: DryRuns) => Promise<T>): Promise<T | undefined> =>
    runs &&
    asking(runs).catch((error: unknown) => {
      warnings.add(`The server could not check this answer by a dry run: ${messageOf(error)}`);
      return undefined;
    });
  const report = withVerdict(
    planned,
    await ask((server) => checkApply(subject, server, question.invocation)),
  );
  const entries = parseEntries(object.metadata.managedFields);
  const tree = buildTree(
    entries.map((entry) => [ownerOf(entry, subject.delivery, subject.policy.from), entry.fields]),
  );

  async function simulate(policy: Policy, orphan?: Path): Promise<Simulation> {
    const assessment = await ask((server) => assess({ ...subject, policy }, server));
    for (const warning of assessment?.warnings ?? []) warnings.add(warning);
    // With no server to search, `--orphans` is taken to find the one unowned path that was asked about.
    const orphans = orphan && policy.orphans ? setOf([orphan]) : undefined;
    return assessment ?? { plan: planObject({ ...subject, policy }, { orphans }) };
  }
  const isDefault = async (path: Path) => (await ask((server) => findDefaults(server, [path])))?.length === 1;

  const tryDeleting = (path: Path) => ask((server) => deletionFromGit(subject, server, path));

  const whole = outlineOf(
    object,
    tree,
    question.path === undefined ? undefined : await ask((server) => server.shape()),
  );
  const outline = question.path === undefined ? whole : findField(whole, question.path);
  const answer =
    outline === whole
      ? undefined
      : await answerFor(
          { object, tree, next: subject.next, simulate, isDefault, tryDeleting },
          outline,
          subject.policy,
        );
  return { report, owners: [...tree.involved], outline, answer, warnings: [...warnings] };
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
