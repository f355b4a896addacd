// The GitHub Action: runs `fieldmend check` or `diff`, adds its Markdown to the job summary, and ends with its exit code.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'shell-quote';

const CLI = fileURLToPath(new URL('../bin/run.js', import.meta.url));

const input = (name) =>
  (process.env[`INPUT_${name.toUpperCase()}`] ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

const usageError = (message, advice) => ({ status: 2, stderr: `Error: ${message}\n${advice}\n` });

/** Split as a shell would. An operator such as `&&` comes back as an object, and a comment is dropped. */
function deployCommand() {
  const lines = input('deploy_command').filter((line) => !line.startsWith('#'));
  return parse(lines.map((line) => line.replace(/\\$/, '')).join(' '), process.env)
    .filter((word) => word.comment === undefined)
    .map((word) => (word.op === 'glob' ? word.pattern : word));
}

const [command = 'check'] = input('command');

function run() {
  if (!['check', 'diff'].includes(command))
    return usageError(
      'The input "command" is neither check nor diff.',
      'Give one of the two, or leave it out.',
    );
  const [manifests, deploy] = [input('manifests'), deployCommand()];
  // With neither, `check` would take the cluster's Helm releases, and pass a pull request that it never read.
  if (manifests.length + deploy.length + input('repo').length === 0 && !input('args').includes('--argocd'))
    return usageError(
      'The input "manifests" is empty.',
      'Name the rendered files or folders, or give "repo" or "deploy-command".',
    );
  if (manifests.length > 0 && deploy.length > 0)
    return usageError('Both "manifests" and "deploy-command" are given.', 'Give one or the other.');
  if (deploy.some((word) => typeof word !== 'string') || /\$\(|`/.test(input('deploy_command').join())) {
    return usageError(
      'The input "deploy-command" needs a shell.',
      'Give one command, with no |, &&, > or $(...). Work those out in an earlier step.',
    );
  }
  const flags = [
    'repo',
    'branch',
    'namespace',
    'to',
    'context',
    ...(command === 'check' ? ['allow-delete'] : []),
  ].flatMap((name) => input(name.replace('-', '_')).map((value) => `--${name}=${value}`));
  const sources = command === 'diff' ? manifests.map((path) => `--source=${path}`) : [];
  const rest = command === 'diff' ? deploy : [...manifests, ...deploy];
  const args = [CLI, command, '--output=markdown', ...flags, ...sources, ...input('args'), '--', ...rest];
  return spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
}

const { status, stdout = '', stderr = '' } = run();

const asCode = (text) => text.replace(/^(?=.)/gm, '    ');
appendFileSync(
  process.env.GITHUB_STEP_SUMMARY,
  stdout || `## fieldmend ${command === 'diff' ? 'diff' : 'check'} did not run\n\n${asCode(stderr)}`,
);

// The runner takes a line that starts with :: for a command, and this text comes from a pull request.
const resume = randomUUID();
process.stdout.write(`::stop-commands::${resume}\n${stdout}${stderr}\n::${resume}::\n`);
process.exitCode = status ?? 2;
