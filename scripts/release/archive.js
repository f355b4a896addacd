// Packs what `npm run build:binary` wrote into this platform's archive. krew wants a LICENSE in it, and no links.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { archiveName, goName, NOTICES, programName, RELEASE } from './platforms.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const archive = archiveName(version, goName(process.platform), goName(process.arch));
execFileSync('tar', ['-czf', archive, programName(process.platform), 'LICENSE', NOTICES], {
  cwd: RELEASE,
  // Or macOS adds a hidden companion to each file.
  env: { ...process.env, COPYFILE_DISABLE: '1' },
});
console.log(`${RELEASE}/${archive}`);
