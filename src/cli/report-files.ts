import { accessSync, constants, statSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../errors.js';
import type { Format } from '../report/formats/formats.js';
import { renderReport, type View } from '../report/formats/render.js';
import type { Report } from '../report/index.js';
import { batches, OutputError } from './output.js';

export interface ReportFile {
  format: Format;
  path: string;
}

/** The flags that name a file which a report must not replace. */
const OTHER_FILES = ['filename', 'source', 'config', 'kubeconfig', 'journal', 'record', 'out', 'plan'];

/** Reads `--report FORMAT=FILE`, whose format the parser has checked. A wrong file must show before the run. */
export function reportFilesOf(flags: { report?: ReportFile[] } & Record<string, unknown>): ReportFile[] {
  const taken = OTHER_FILES.flatMap((name) => flags[name]).flatMap((path) =>
    typeof path === 'string' ? resolve(path) : [],
  );
  for (const { path } of flags.report ?? []) {
    const refusal = (cause: string) =>
      new UsageError(
        `Cannot write the report ${path}: ${cause}.`,
        'Give --report a file of its own, in a folder that you can write to.',
      );
    if (taken.includes(resolve(path))) throw refusal('this run uses that file for something else');
    taken.push(resolve(path));
    try {
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory()) throw new Error('it is a folder');
      accessSync(existing ? path : dirname(path), constants.W_OK);
    } catch (error) {
      throw refusal(messageOf(error));
    }
  }
  return flags.report ?? [];
}

export async function writeReportFile(
  { format, path }: ReportFile,
  report: Report,
  view: View,
): Promise<void> {
  const chunks = await renderReport(report, format, { color: false }, view);
  await writePrivately(path, batches(chunks)).catch((error: unknown) => {
    throw new OutputError(`The report ${path} could not be written: ${messageOf(error)}`, { cause: error });
  });
}

/** A report can hold passwords, so only its owner may read it, also where it replaces a file that others could. */
async function writePrivately(path: string, text: Iterable<string>): Promise<void> {
  const file = await open(path, 'w', 0o600);
  try {
    // A device or a pipe, such as /dev/stdout, keeps its mode.
    if ((await file.stat()).isFile()) await file.chmod(0o600);
    await writeFile(file, text);
  } finally {
    await file.close();
  }
}
