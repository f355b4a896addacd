import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempDir } from './processes.js';

/** Writes `{ path: text or object }` into a fresh folder, and returns the folder. */
export function folderWith(files) {
  const folder = tempDir('files');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content), {
      mode: 0o700,
    });
  }
  return folder;
}
