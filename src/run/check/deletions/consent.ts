import { UsageError } from '../../../errors.js';
import { findType, matchTypes, type Discovery } from '../../../kube/index.js';
import { fullName } from '../../../model/object/names.js';
import { groupOf, objectKey, refOf, type ObjectRef } from '../../../model/object/object.js';
import { someOf } from '../../../model/text/words.js';
import type { Going } from './doomed.js';

interface Allowance {
  text: string;
  type: string;
  namespace?: string;
  name: string;
  isUsed?: boolean;
}

/** The deletions that `--allow-delete` names. */
export class Consent {
  private readonly allowances: Allowance[];
  private readonly allowed = new Set<string>();

  constructor(
    texts: string[],
    private readonly discovery: Discovery,
  ) {
    this.allowances = [...new Set(texts)].map((text) => {
      const [, type, namespace, name] = /^([^/]+)\/(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
      if (type && name) return { text, type, namespace, name };
      throw new UsageError(
        `--allow-delete ${text} is not of the form TYPE/[NAMESPACE/]NAME.`,
        'Write it as in --allow-delete pvc/shop/data.',
      );
    });
  }

  /** Finds what each flag names: one of the objects that go or that take others along, or one of the releases and apps. */
  resolve(objects: ObjectRef[], listerIds: string[]): void {
    const distinct = [...new Map(objects.map((ref) => [objectKey(ref), ref])).values()];
    for (const allowance of this.allowances) {
      const names = distinct.filter((ref) => this.fits(allowance, ref)).map(fullName);
      if (names.length > 1)
        throw new UsageError(
          `--allow-delete ${allowance.text} fits ${names.length} objects: ${someOf(names, 5)}.`,
          'Name each one in full.',
        );
      const named = names[0] ?? listerIds.find((id) => id === allowance.text.toLowerCase());
      allowance.isUsed = named !== undefined;
      if (named !== undefined) this.allowed.add(named);
    }
  }

  /** Whether the object is named, or anything that causes its deletion. */
  covers({ live, by, cause }: Going): boolean {
    const isNamed =
      this.allowed.has(fullName(refOf(live))) ||
      (by?.occasion === 'removal' && this.allowed.has(by.lister.id));
    return isNamed || (cause !== undefined && this.covers(cause));
  }

  warnings(): string[] {
    return this.allowances
      .filter(({ isUsed }) => !isUsed)
      .map(({ text }) => `--allow-delete ${text} matches nothing that would be deleted.`);
  }

  private fits({ type: word, namespace, name }: Allowance, ref: ObjectRef): boolean {
    if (ref.name !== name || (namespace ?? ref.namespace) !== ref.namespace) return false;
    const type = findType(this.discovery, groupOf(ref.apiVersion), ref.kind);
    return type !== undefined && matchTypes(word, [type]).length > 0;
  }
}
