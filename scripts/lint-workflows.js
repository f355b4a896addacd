// Runs conda-forge's actionlint on .github/workflows.
import { spawnSync } from 'node:child_process';
import { condaTool } from '../test/support/tools.js';

const { status } = spawnSync(await condaTool('actionlint=1.7.12', 'actionlint'), { stdio: 'inherit' });
process.exitCode = status ?? 1;
