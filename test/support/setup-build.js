import { mustRun } from './processes.js';
import { PROJECT_ROOT } from './run-cli.js';

// Each project loads its own copy of this module, and one build serves them all.
const BUILD = Symbol.for('fieldmend.build');

export default async function buildOnce(project) {
  const build = () => mustRun(process.execPath, ['scripts/build.js'], { cwd: PROJECT_ROOT });
  if (!globalThis[BUILD]) project?.onTestsRerun(build);
  await (globalThis[BUILD] ??= build());
}
