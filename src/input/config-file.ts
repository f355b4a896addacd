import { readFile } from 'node:fs/promises';
import { FAILSAFE_SCHEMA, Type, YAMLException } from 'js-yaml';
import * as z from 'zod';
import { UsageError } from '../errors.js';
import type { Config } from '../policy/index.js';
import { didYouMean } from '../spelling.js';
import { decodeText } from './parse/decode.js';
import { lineAt, locateYaml, type Located } from './parse/yaml-lines.js';
import { unreadable } from './walk.js';

/** Every value is text, so that a namespace may be called `2024` or `no`. */
const TEXT_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:null', {
      kind: 'scalar',
      resolve: (text: string | null) => /^(~|null|)$/.test(text ?? ''),
      construct: () => null,
    }),
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' }),
  ],
});

const text = (description: string) =>
  z.string('must be text').trim().min(1, 'must not be empty').describe(description);
const mapOf = <Fields extends z.ZodRawShape>(fields: Fields) =>
  z.strictObject(fields, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys') return 'must be a map';
      const known = Object.keys(fields).filter((key) => key !== '$schema');
      return `is not a known key. ${didYouMean(issue.keys[0] ?? '', known)}The keys here are ${known.join(', ')}`;
    },
  });

/** A key with nothing after it, as when its entries are commented out, is an absent one. */
const section = <Schema extends z.ZodType>(schema: Schema, description: string) =>
  schema
    .nullish()
    .describe(description)
    .transform((value) => value ?? undefined);
const listOf = <Item extends z.ZodType>(item: Item, description: string) =>
  section(z.array(item, 'must be a list'), description);

const ruleFields = {
  kind: text('A kind or a glob, such as ConfigMap. By default any.')
    .regex(/^[a-zA-Z\d.*?-]+$/, 'must be one kind or glob')
    .optional(),
  namespace: text('A namespace or a glob. By default any.')
    .regex(/^[a-z\d*?-]+$/, 'must be one namespace or glob, in lower case')
    .optional(),
  name: text("An object's name or a glob. By default any.").optional(),
  reason: text('Why. Reports show it.').optional(),
  until: z.iso
    .date('must be a date, written as 2027-03-01')
    .describe('After this day (UTC) the rule is reported as expired. It stays in force.')
    .optional(),
};

const liveManager = z.union(
  [
    text('A name or a glob.'),
    mapOf({
      name: text("The manager's name or a glob."),
      kind: ruleFields.kind,
      namespace: ruleFields.namespace,
    }),
  ],
  'must be a name, or a map with a name and perhaps a kind and a namespace',
);

export const configSchema = mapOf({
  $schema: z.string().optional(),
  managers: section(
    mapOf({
      old: listOf(text('A name or a glob.'), 'Managers that count as former deployers, as with --from.'),
      live: listOf(liveManager, 'Managers that are never stale here.'),
      forced: listOf(text('A name or a glob.'), 'Deployers that force conflicts, as with --force-conflicts.'),
    }),
    'What field managers count as.',
  ),
  keep: listOf(
    mapOf({ ...ruleFields, path: text('The field, as for --keep.') }),
    'Fields that must not be deleted.',
  ),
  ignore: listOf(
    mapOf(ruleFields).refine(
      ({ kind, namespace, name }) => (kind ?? namespace ?? name) !== undefined,
      'needs a kind, a namespace or a name: without one it would ignore everything',
    ),
    'Objects that are never changed.',
  ),
  journals: section(
    mapOf({
      namespace: text("The namespace for the cluster's copies of journals. By default kube-system.")
        .regex(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, "must be one namespace's name, in lower case")
        .optional(),
    }),
    'Where runs are recorded in the cluster.',
  ),
}).meta({ title: 'fieldmend config', description: 'What --config or FIELDMEND_CONFIG names.' });

export async function readConfig(file: string): Promise<Config> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(unreadable(file, error).message, 'Check the path in --config or FIELDMEND_CONFIG.');
  });
  const fault = (
    line: number,
    problem: string,
    suggestion = 'Correct that line. Nothing was read or written.',
  ) => new UsageError(`${file}:${line}: ${problem}.`, suggestion);

  const source = decodeText(bytes);
  // A failed download leaves such a file, and the fields that it was to keep would be deleted.
  if (source.trim() === '')
    throw fault(1, 'the file is empty', 'If there are no rules yet, say so in a # comment.');
  let documents: Located[];
  try {
    documents = locateYaml(source, TEXT_SCHEMA).filter(({ value }) => value !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw fault(
      Math.min(error.mark.line + 1, source.trimEnd().split(/\r\n?|\n/).length),
      `not valid YAML: ${error.reason}`,
      'Check that line and the one before. Indent with spaces, and quote a value that starts with * or has [ ] or ": " in it.',
    );
  }
  const [document, second] = documents;
  if (second) throw fault(second.line, 'a second document starts here', 'Put all the rules in one document.');
  if (!document) return {};

  const { data, error } = configSchema.safeParse(document.value, { reportInput: true });
  if (data) return { managers: data.managers, keep: data.keep, ignore: data.ignore, journals: data.journals };
  // A mistyped key also makes the right one look missing.
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  const path = [
    ...(issue?.path ?? []),
    ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
  ];
  const problem = issue?.input === undefined ? 'is missing' : issue.message;
  throw fault(lineAt(document, path), `${z.core.toDotPath(path) || 'the file'} ${problem}`);
}
