import { ownerOf, Wanted, type Inspection } from '../../compare/index.js';
import { migrateIntent, planObject, roleOf } from '../../decide/index.js';
import { messageOf, UsageError } from '../../errors.js';
import type { Scope } from '../../kube/index.js';
import { parseFieldsV1 } from '../../model/fieldset/fields-v1.js';
import type { Path } from '../../model/fieldset/path.js';
import { overlaps, setOf } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { buildTree } from '../../model/ownership/tree.js';
import type { Policy } from '../../policy/index.js';
import { checkApply, checkPlan } from '../../repair/index.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import { resultOf, withVerdict } from '../result.js';
import { answerFor, type Simulation } from './answer.js';
import { deletionFromGit } from './deletion.js';
import type { Explained } from './explanation.js';
import { findField, outlineOf } from './outline.js';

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
  inspection?: Inspection,
): Promise<Explained> {
  const planned = resultOf({ ...subject, live: object }, planObject(subject));
  const warnings = new Set(planned.warnings);
  const ask = async <T>(asking: (server: Inspection) => Promise<T>): Promise<T | undefined> =>
    inspection &&
    asking(inspection).catch((error: unknown) => {
      warnings.add(`The server could not check this answer by a dry run: ${messageOf(error)}`);
      return undefined;
    });
  const result = withVerdict(planned, await ask((server) => checkApply(subject, server)));
  const tree = buildTree(
    (object.metadata.managedFields ?? []).map((entry) => {
      const owner = ownerOf(entry, subject);
      const role = roleOf(owner, subject, subject.deployer.clientSide !== undefined);
      return [{ ...owner, role }, parseFieldsV1(entry.fieldsV1)];
    }),
  );

  async function simulate(policy: Policy, orphan?: Path): Promise<Simulation> {
    // The printed command names an inferred deployer with --to.
    const confirmed = {
      ...subject,
      deployer: { ...subject.deployer, inferred: undefined },
      policy,
      intent: migrateIntent(policy),
    };
    const unowned = orphan && setOf([orphan]);
    const checked = await ask((server) => checkPlan(confirmed, server, { unowned }));
    for (const warning of checked?.warnings ?? []) warnings.add(warning);
    return checked ?? { plan: planObject(confirmed, { unowned }) };
  }
  const isDefault = async (path: Path) => {
    const compared = await ask((server) => server.values());
    const differs = compared?.differences.some((each) => overlaps(setOf([each.path]), path));
    return compared?.checked === 'server' && !differs;
  };

  const tryDeleting = (path: Path) => ask((server) => deletionFromGit(subject, server.runs, path));

  const whole = outlineOf(
    object,
    tree,
    question.path === undefined ? undefined : await ask((server) => server.runs.allFields()),
  );
  const outline = question.path === undefined ? whole : findField(whole, question.path);
  const answer =
    outline === whole
      ? undefined
      : await answerFor(
          { object, tree, wanted: new Wanted(subject), simulate, isDefault, tryDeleting },
          outline,
          subject.deployer.inferred ? { ...subject.policy, to: subject.deployer.manager } : subject.policy,
        );
  return { result, owners: [...tree.involved], outline, answer, warnings: [...warnings] };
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
