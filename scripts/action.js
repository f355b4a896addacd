// The GitHub Action: runs `fieldmend check`, adds its Markdown to the job summary, and ends with its exit code.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../bin/run.js', import.meta.url));

const input = (name) =>
  (process.env[`INPUT_${name.toUpperCase()}`] ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

function check() {
  const manifests = input('manifests');
  // With no path, `check` would take the cluster's Helm releases, and pass a pull request that it never read.
  if (manifests.length === 0)
    return {
      status: 2,
      stderr: 'Error: The input "manifests" is empty.\nName the rendered files or folders.\n',
    };
  const flags = ['namespace', 'to', 'context'].flatMap((name) =>
    input(name).map((value) => `--${name}=${value}`),
  );
  const args = [CLI, 'check', '--output=markdown', ...flags, ...input('args'), '--', ...manifests];
  return spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
}

const { status, stdout = '', stderr = '' } = check();

const asCode = (text) => text.replace(/^(?=.)/gm, '    ');
appendFileSync(
  process.env.GITHUB_STEP_SUMMARY,
  stdout || `## fieldmend check did not run\n\n${asCode(stderr)}`,
);

// The runner takes a line that starts with :: for a command, and this text comes from a pull request.
const resume = randomUUID();
process.stdout.write(`::stop-commands::${resume}\n${stdout}${stderr}\n::${resume}::\n`);
process.exitCode = status ?? 2;
