import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From Node's own folder: in its archives for Windows and for other systems, and in NodeSource's packages. */
const NODE_LICENCES = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE'];

/** The licences of Node and of each package that one of the bundled `files` belongs to. */
export function licenceNotices(node, files) {
  const nodeLicence = NODE_LICENCES.map((path) => join(dirname(node), path)).find(existsSync);
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const nodeText = nodeLicence
    ? readFileSync(nodeLicence, 'utf8')
    : 'See the LICENSE that comes with Node.js.';
  return [`Node.js\n\n${nodeText}`, ...[...folders].sort().map(noticeOf)].join(`\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license = 'licence below' } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(mit-)?(licen[cs]e|notice|copying)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}
