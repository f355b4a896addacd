import { isAppType } from '../../deployers/index.js';
import { isCustomWorkload, referencesOf, type Reference } from '../../forecast/index.js';
import { objectKey, pickRef, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { podOf } from '../../model/object/pods.js';
import { isFailing } from '../../repair/index.js';
import type { ObjectResult } from '../result.js';
import type { Results } from '../ui.js';

/** One verdict for each object of a deploy, and what the later steps need to know of them. A later verdict replaces an earlier. */
export class Verdicts {
  /** By `objectKey`, what each workload of the deploy will refer to afterwards. */
  readonly references = new Map<string, { ref: ObjectRef; references: Reference[] }>();
  /** The objects that the deploy deletes and makes anew. */
  readonly recreated: KubeObject[] = [];
  /** The apps that it applies, such as HelmReleases. */
  readonly changedApps: { live: KubeObject; next: KubeObject }[] = [];
  readonly newApps: ObjectRef[] = [];
  private readonly added = new Map<
    string,
    { isFailing: boolean; takeOut: () => void; recreation?: ObjectResult }
  >();

  constructor(private readonly results: Results) {}

  /** `after` is the object as the deploy leaves it, or else its manifest. */
  add(result: ObjectResult, after = result.apply?.result ?? result.subject?.next): void {
    const { apply, subject } = result;
    const key = objectKey(result);
    this.added.get(key)?.takeOut();
    const recreation = apply?.recreates && result;
    this.added.set(key, { isFailing: isFailing(apply), takeOut: this.results.add(result), recreation });
    if (apply?.verdict === 'new' && isAppType(result)) this.newApps.push(pickRef(result));
    if (!after) return;
    if (podOf(after) ?? isCustomWorkload(after))
      this.references.set(key, { ref: pickRef(result), references: referencesOf(after) });
    if (subject && recreation) this.recreated.push(subject.live);
    else if (subject && isAppType(result) && !isFailing(apply))
      this.changedApps.push({ live: subject.live, next: after });
  }

  get isEmpty(): boolean {
    return this.added.size === 0;
  }

  isFailing(ref: ObjectRef): boolean {
    return this.added.get(objectKey(ref))?.isFailing ?? false;
  }

  /** The result of an object that is deleted and made anew. */
  recreationOf(ref: ObjectRef): ObjectResult | undefined {
    return this.added.get(objectKey(ref))?.recreation;
  }
}
