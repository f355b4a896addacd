import { listAt, textsAt } from '../../model/json/lenient.js';
import type { Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import type { Cluster } from '../cluster.js';
import { apiVersionOf, type Discovery, type ResourceType } from '../discovery/discovery.js';
import { isRequestError } from '../errors.js';
import { listObjects } from './list.js';

const GROUP = 'admissionregistration.k8s.io';
/** Until a run has asked this often, the lists would cost more than the answer saves. */
const WORTH_LISTING = 100;

/** The cluster's admission webhooks and policies. Some judge an object only if it has a certain manager's entry. */
export class AdmissionHooks {
  private asked = 0;
  private rules?: Promise<Json[] | undefined>;

  constructor(
    private readonly cluster: Cluster,
    private readonly discovery: Discovery,
  ) {}

  /** False only where it is known that nothing but Kubernetes itself judges a write to the type. */
  async mayJudge(type: ResourceType): Promise<boolean> {
    if (!isBuiltIn(apiVersionOf(type)) || ++this.asked <= WORTH_LISTING) return true;
    const rules = await (this.rules ??= this.readRules());
    return rules?.some((rule) => covers(rule, type)) ?? true;
  }

  private async readRules(): Promise<Json[] | undefined> {
    const types = this.discovery.types.filter(
      ({ group, kind }) => group === GROUP && !kind.endsWith('Binding'),
    );
    if (types.length === 0 || this.discovery.gaps.some(({ resource }) => resource.startsWith(`${GROUP}/`)))
      return undefined;
    try {
      const hooks = await Promise.all(types.map((type) => listObjects(this.cluster, type)));
      return hooks.flat().flatMap(rulesOf);
    } catch (error) {
      if (!isRequestError(error)) throw error;
      return undefined;
    }
  }
}

function rulesOf(hook: KubeObject): Json[] {
  return [
    ...listAt(hook, 'webhooks').flatMap((webhook) => listAt(webhook, 'rules')),
    ...listAt(hook, 'spec', 'matchConstraints', 'resourceRules'),
  ];
}

/** Selectors, operations and subresources can only narrow a rule, so they are not read. */
function covers(rule: Json, { group, plural }: ResourceType): boolean {
  const names = (list: string, name: string) =>
    textsAt(rule, list).some((each) => ['*', name].includes(each.replace(/\/.*/, '')));
  return names('apiGroups', group) && names('resources', plural);
}
