import { UsageError } from '../../errors.js';
import { readObjects, type FileObject } from '../../input/index.js';
import { objectKey, refOf } from '../../model/object/object.js';
import { loadDumped, rankOf } from '../load/dump.js';
import { fileScope } from '../load/file-scope.js';
import { explain, scopeOfQuestion, type Question } from './explain.js';
import type { Explained } from './explanation.js';

export async function explainDumped(paths: string[], question: Question): Promise<Explained> {
  const { object } = await findInFiles(paths, question);
  const subject = loadDumped(object, question);
  const { apiVersion } = subject.live;
  const warning = `The file has it at ${object.apiVersion}, but it is applied at ${apiVersion}, whose paths may differ.`;
  return explain(
    question,
    { ...subject, warnings: apiVersion === object.apiVersion ? [] : [warning] },
    object,
  );
}

async function findInFiles(paths: string[], question: Question): Promise<FileObject> {
  const scope = fileScope(scopeOfQuestion(question));
  const matches = new Map<string, FileObject>();
  for await (const found of readObjects(paths)) {
    if (!scope.includes(found.object)) continue;
    const key = objectKey(refOf(found.object));
    if (rankOf(found) >= rankOf(matches.get(key) ?? found)) matches.set(key, found);
  }
  scope.missing();
  const [only, ...others] = matches.values();
  if (!only)
    throw new UsageError(
      `The files hold no ${question.object}.`,
      '`fieldmend scan --all -f FILE` lists what they hold.',
    );
  if (others.length === 0) return only;
  const names = [only, ...others]
    .slice(0, 10)
    .map(({ object }) => `${object.apiVersion} in ${object.metadata.namespace ?? 'no namespace'}`);
  throw new UsageError(
    `The files hold ${matches.size} objects called ${question.object}: ${names.join(', ')}.`,
    'Choose one with -n NAMESPACE, or as TYPE.GROUP/NAME.',
  );
}
