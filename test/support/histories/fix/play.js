import { nextSecond } from '../../processes.js';
import { note, read } from '../batch.js';
import { decode, encode } from '../codec.js';
import { DEPLOYERS } from '../deployers.js';
import { isRefused } from '../inspect.js';
import { refusal } from '../remote-object.js';

const TWIN = '-twin';

/**
 * Notes each object `before`, `fixed`, `deployed` and `undone`, and a `fresh` install of its manifest.
 * Where `fix` has put deletions off until the deploy, it runs again after that, and the object is then `settled`.
 */
export async function play(batch, all) {
  await note('last', all, async ({ object, history: { steps, deployer } }) => {
    await object.play(steps);
    return steps.findLast(({ as, answer }) => as === deployer && !isRefused(answer))?.body;
  });
  const records = all.filter(({ last }) => last);
  const source = batch.source(
    'git.json',
    await note('git', records, ({ history, last }) => history.next ?? last),
  );
  await note('before', records, read);
  await note('fresh', records, installFresh);

  const journal = batch.pathOf('fix.jsonl');
  async function fix(stage, some) {
    // A small object's applier can look like a patch, so one that has no known name is named.
    const nameOf = ({ history }) =>
      DEPLOYERS[history.deployer].isInferred && DEPLOYERS[history.deployer].manager;
    for (const to of new Set(some.map(nameOf))) {
      const group = some.filter((record) => nameOf(record) === to);
      const flags = ['--source', source, '--take-edits', '--wait=0', '--yes', '--all', '--journal', journal];
      await batch.report(stage, group, [
        'fix',
        ...batch.scopeOf(group),
        ...flags,
        ...(to ? ['--to', to] : []),
      ]);
    }
  }
  await fix('fix', records);
  await note('fixed', records, read);

  await nextSecond();
  await note('deployed', records, deploy);
  const passed = records.filter(({ deployed }) => !isRefused(deployed));
  await fix('again', passed.filter(waitsForDeploy));
  await note('settled', passed, read);

  const written = passed.filter(({ reports }) =>
    Object.values(reports).some(({ status }) => status === 'migrated'),
  );
  await batch.report('undo', written, ['undo', journal, '--restore-values', '--yes']);
  await note('undone', written, read);
}

export function waitsForDeploy({ reports: { fix } }) {
  return (
    fix.deferred === 'needs-deploy' ||
    fix.warnings?.some((warning) => warning.includes('Deploy first')) === true
  );
}

/** A server-side deployer forces only if it always does. */
function deploy({ object, history, git, fixed }) {
  object.latest = structuredClone(fixed);
  // A strategic merge patch clears the rest of a strategy that the manifest has replaced.
  if (git.spec?.strategy?.type === 'Recreate') delete object.latest.spec.strategy.rollingUpdate;
  const { isClientSide, apply } = DEPLOYERS[history.deployer];
  return (isClientSide ? object.deploy(history.deployer, git) : apply(object, git)).catch(refusal);
}

/** The twin has the object's own name again, so that the two can be compared. */
async function installFresh({ object, history, git }) {
  const { name } = git.metadata;
  const marked = DEPLOYERS[history.deployer].mark(object, git);
  const twin = { ...marked, metadata: { ...marked.metadata, name: name + TWIN } };
  const answer = await object.create('test-setup', twin, { dryRun: 'All' }).catch(refusal);
  return isRefused(answer) ? answer : decode(encode(answer).replaceAll(name + TWIN, name));
}
