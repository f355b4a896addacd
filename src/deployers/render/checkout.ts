import { lstat, readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import pMap from 'p-map';
import { UsageError } from '../../errors.js';
import { runProgram } from '../command/run-program.js';
import { repositoryOf } from './repository-url.js';

/** A Git working tree, as it was when the run began. Its paths are relative to `root`, with `/` between their parts. */
export interface Checkout {
  /** As the user named it. */
  title: string;
  root: string;
  /** Its remotes, each as `repositoryOf` spells it, with the default branch where Git knows that. */
  remotes: Map<string, string | undefined>;
  /** Absent if there is no commit yet, or the tree differs from it. */
  commit?: string;
  branches: Set<string>;
  tags: Set<string>;
  /** What a commit of the tree would hold: the tracked files that exist, and new ones that Git does not ignore. */
  files: string[];
  /** Where each symlink among them leads. */
  links: Map<string, string>;
  /** The paths that no app may read, each with a clause that says why. */
  unusable: Map<string, string>;
}

/** Without optional locks, `git status` does not write the index. */
const git = (folder: string, ...args: string[]) =>
  runProgram('git', ['-C', folder, ...args], { env: { ...process.env, GIT_OPTIONAL_LOCKS: '0' } });

async function linesOf(folder: string, ...args: string[]): Promise<string[]> {
  const { succeeded, stdout, stderr } = await git(folder, ...args);
  if (succeeded)
    return stdout
      .toString()
      .split(args.includes('-z') ? '\0' : '\n')
      .filter(Boolean);
  throw new UsageError(
    `--repo ${folder} is not a Git checkout that can be read: ${stderr.replace(/^fatal: /, '').split('\n')[0] ?? ''}`,
    'Name a clone of the repository that your apps deploy from. For rendered manifests, use --source.',
    true,
  );
}

export async function openCheckout(folder: string): Promise<Checkout> {
  if (folder === '') throw new UsageError('--repo is empty.', 'Give it a folder, or leave it out.');
  const [top = ''] = await linesOf(folder, 'rev-parse', '--show-toplevel');
  const root = await realpath(top);
  const [remotes, refs, status] = await Promise.all([
    linesOf(root, 'remote', '-v'),
    linesOf(root, 'for-each-ref', '--format=%(refname) %(symref)'),
    linesOf(root, 'status', '--porcelain=v2', '--branch', '--untracked-files=normal'),
  ]);
  const namesIn = (pattern: RegExp) => new Set(refs.flatMap((line) => pattern.exec(line)?.[1] ?? []));
  const defaultBranchOf = (remote: string) => {
    const start = `refs/remotes/${remote}/HEAD refs/remotes/${remote}/`;
    return refs.find((line) => line.startsWith(start))?.slice(start.length);
  };
  const isClean = status.every((line) => line.startsWith('#'));
  const checkout: Checkout = {
    title: folder,
    root,
    remotes: new Map(
      remotes.map((line) => {
        const [, name = '', address = ''] = /^(.*?)\t(.*) \((?:fetch|push)\)/.exec(line) ?? [];
        return [repositoryOf(address), defaultBranchOf(name)];
      }),
    ),
    commit: isClean ? /^# branch\.oid ([\da-f]+)$/m.exec(status.join('\n'))?.[1] : undefined,
    branches: namesIn(/^refs\/(?:heads|remotes\/[^/]+)\/(\S+)/),
    tags: namesIn(/^refs\/tags\/(\S+)/),
    files: [],
    links: new Map(),
    unusable: new Map(),
  };
  await addFiles(checkout, '');
  return checkout;
}

/** `prefix` is the path of a submodule with its `/`, or empty. */
async function addFiles(checkout: Checkout, prefix: string): Promise<void> {
  const { root, files, links, unusable } = checkout;
  const listed = await linesOf(
    join(root, prefix),
    'ls-files',
    '-z',
    '-t',
    '--cached',
    '--others',
    '--exclude-standard',
  );

  async function add(line: string): Promise<void> {
    const path = prefix + line.slice(2).replace(/\/$/, '');
    const file = join(root, path);
    const found = await lstat(file).catch(() => undefined);
    if (!found) {
      // A file that is merely absent has been deleted, which is a change like any other.
      if (line.startsWith('S')) unusable.set(path, 'is left out of this sparse checkout');
    } else if (found.isDirectory()) {
      if ((await readdir(file)).includes('.git')) await addFiles(checkout, `${path}/`);
      else if (line.startsWith('H') && (await readdir(file)).length === 0)
        unusable.set(path, 'is a submodule that is not checked out');
    } else {
      const real = await realpath(file).catch(() => undefined);
      const target = real && relative(root, real).replaceAll(sep, '/');
      if (target === undefined || leadsOut(target))
        unusable.set(path, 'is a symlink that leads out of the checkout, or nowhere');
      else {
        files.push(path);
        if (found.isSymbolicLink()) links.set(path, target);
      }
    }
  }
  await pMap(new Set(listed), add, { concurrency: 32 });
}

export const leadsOut = (path: string): boolean => isAbsolute(path) || /^\.\.(\/|$)/.test(path);

/** Whether the path is the folder, or in it. The root is `.` or empty. */
export const isWithin = (folder: string, path: string): boolean =>
  folder === '' || folder === '.' || path === folder || path.startsWith(`${folder}/`);
