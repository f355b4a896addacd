import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { UsageError } from '../errors.js';
import { tryParseJson } from '../model/json/text.js';
import type { Json } from '../model/json/value.js';
import { decodeText } from './parse/decode.js';
import { unreadable } from './walk.js';

const finding = z.object({
  path: z.string(),
  kind: z.string(),
  live: z.custom<Json>().optional(),
  manager: z.string().optional(),
  since: z.string().optional(),
  attention: z.boolean(),
  known: z.boolean().optional(),
});

const baselineSchema = z.object({
  schemaVersion: z.literal(1),
  command: z.string(),
  contexts: z.array(z.string()),
  objects: z.array(
    z.object({
      context: z.string().optional(),
      apiVersion: z.string(),
      kind: z.string(),
      namespace: z.string().optional(),
      name: z.string(),
      status: z.string(),
      known: z.boolean().optional(),
      standing: z.string().optional(),
      created: z.string().optional(),
      outOfSync: z.object({ since: z.string().optional() }).optional(),
      differences: z.array(finding).optional(),
    }),
  ),
});

/** What `--baseline` needs of an earlier JSON report. */
export type Baseline = z.infer<typeof baselineSchema>;

export async function readBaseline(file: string, command: string): Promise<Baseline> {
  const advice = `Save one with \`fieldmend ${command} -o json\`. On the first run, leave --baseline out.`;
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(unreadable(file, error).message, advice);
  });
  const text = decodeText(bytes);
  if (text.trim() === '')
    throw new UsageError(
      `--baseline ${file} is empty.`,
      `A shell empties a file before the run if the output goes there too, which --report json=FILE does not. ${advice}`,
    );
  const { data } = baselineSchema.safeParse(tryParseJson(text));
  if (!data) throw new UsageError(`--baseline ${file} is not a whole JSON report of fieldmend.`, advice);
  if (data.command !== command)
    throw new UsageError(`--baseline ${file} is a report of ${data.command}.`, advice);
  return data;
}
