// What Flux's source controller hands to a Kustomization.
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import ignore from 'ignore';
import { decodeText } from '../../input/index.js';
import { listAt, textAt, textsAt } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { isWithin, type Checkout } from '../render/checkout.js';
import type { Origin } from '../render/renderer.js';
import { repositoryOf } from '../render/repository-url.js';

const GIT_FILES = ['.git/', '.gitignore', '.gitmodules', '.gitattributes'];
/** Left out of a repository that has no rules of its own. */
const BY_DEFAULT = [
  ...['*.jpg', '*.jpeg', '*.gif', '*.png', '*.wmv', '*.flv', '*.tar.gz', '*.zip'],
  ...[
    '.github/',
    '.circleci/',
    '.travis.yml',
    '.gitlab-ci.yml',
    'appveyor.yml',
    '.drone.yml',
    'cloudbuild.yaml',
  ],
  ...['codeship-services.yml', 'codeship-steps.yml', '.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
];

export function originOf(repository: KubeObject): Origin {
  const ref = (name: string) => textAt(repository, 'spec', 'ref', name) || undefined;
  const named = /^refs\/heads\/(.*)/.exec(ref('name') ?? '')?.[1];
  // Flux goes by the first of these that is set.
  const pin =
    ref('commit') ?? (named === undefined ? (ref('name') ?? ref('semver') ?? ref('tag')) : undefined);
  const includes = listAt(repository, 'spec', 'include').length > 0;
  return {
    repository: repositoryOf(textAt(repository, 'spec', 'url') ?? ''),
    revision: pin ?? named ?? ref('branch') ?? 'master',
    isBranch: pin === undefined,
    obstacle: includes
      ? `its GitRepository ${repository.metadata.name} includes other repositories`
      : undefined,
  };
}

/** Tells the files that never reach Flux. Unlike Git, Flux lets a rule bring back a file from a folder that is ignored. */
export async function leftOutBy(
  repository: KubeObject,
  { root, files }: Checkout,
): Promise<(path: string) => boolean> {
  const rulesIn = (folder: string, lines: string[]) =>
    lines
      .filter((line) => /^(?!#)\s*\S/.test(line))
      .map((line) => ({
        folder,
        ignores: !line.startsWith('!'),
        pattern: ignore({ ignorecase: false }).add(line.replace(/^!/, '')),
      }));
  const linesOf = (text: string) => text.split(/\r?\n/);

  const own = [];
  for (const file of files
    .filter((each) => posix.basename(each) === '.sourceignore')
    .sort((a, b) => a.length - b.length))
    own.push(...rulesIn(posix.dirname(file), linesOf(decodeText(await readFile(join(root, file))))));
  own.push(...rulesIn('.', linesOf(textAt(repository, 'spec', 'ignore') ?? '')));
  const rules = [...rulesIn('.', [...GIT_FILES, ...(own.length > 0 ? [] : BY_DEFAULT)]), ...own];
  const sparse = textsAt(repository, 'spec', 'sparseCheckout').map((folder) => posix.join('.', folder, '.'));

  return (path) =>
    (sparse.length > 0 && !sparse.some((folder) => isWithin(folder, path))) ||
    rules.findLast(
      ({ folder, pattern }) => isWithin(folder, path) && pattern.ignores(posix.relative(folder, path)),
    )?.ignores === true;
}
