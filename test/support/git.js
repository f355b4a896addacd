/** Commits all that is in a test's repository. `git` runs Git there, with the arguments that it is given. */
export async function commitAll(git) {
  await git('add', '--all');
  await git(
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--allow-empty',
    '-qm',
    'Change',
  );
}
