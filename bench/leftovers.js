// How the cost of one object grows with the number of its leftovers.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../test/support/processes.js';
import { row, times } from './measure.js';
import { configMap, deployment } from './seed.js';

const [FEW, MANY] = [300, 3000];
const HOLDERS = { list: deployment, map: configMap };

export async function measureLeftovers({ api, fieldmend }) {
  console.log(`One object with ${FEW} and with ${MANY} leftovers, in CPU time`);
  const namespace = await api.freshNamespace('leftovers');
  for (const [holder, build] of Object.entries(HOLDERS)) {
    const play = (size) =>
      playCommands(api, fieldmend, (settings) => build({ name: 'app', namespace }, settings), size);
    const [few, many] = [await play(FEW), await play(MANY)];
    for (const command of Object.keys(few)) {
      const [a, b] = [few[command].cpu, many[command].cpu];
      row(`${command}, in a ${holder}`, `${a.toFixed(2)} s, ${b.toFixed(2)} s: ${times(b / a)}`);
    }
  }
}

/** Git has dropped every other setting. Each migration must delete them all, and each undo bring them back. */
async function playCommands(api, fieldmend, build, size) {
  const settings = Array.from({ length: 2 * size }, (_, n) => [`S${n}`, `v${n}`]);
  const git = build(settings.filter((_, n) => n % 2 === 0));
  const dir = tempDir('leftovers');
  const source = join(dir, 'source.json');
  writeFileSync(source, JSON.stringify(git));

  async function expectSettings(count) {
    const { data, spec } = await api.get(git);
    const found = Object.keys(data ?? spec.template.spec.containers[0].env).length;
    if (found !== count) throw new Error(`The ${git.kind} has ${found} settings, not ${count}`);
  }

  const results = {};
  const scope = [`${git.kind.toLowerCase()}/app`, '-n', git.metadata.namespace, '--yes'];
  for (const [index, flags] of [
    [],
    ['--source', source],
    ['--now'],
    ['--now', '--source', source],
  ].entries()) {
    await api.create('kubectl-create', build(settings));
    await api.apply('kustomize-controller', git);
    const journal = join(dir, `${index}.jsonl`);
    const isNow = flags.includes('--now');
    const name = ['migrate', ...flags.filter((flag) => flag !== source)].join(' ');
    results[name] = await fieldmend(
      /\b1 migrated/,
      'migrate',
      ...scope,
      ...flags,
      ...(isNow ? ['--wait', '0'] : []),
      '--journal',
      journal,
    );
    if (!isNow) await api.apply('kustomize-controller', git);
    await expectSettings(size);
    const undone = await fieldmend(/\b1 (restored|undone)/, 'undo', journal, '--restore-values', '--yes');
    results[`undo --restore-values${isNow ? ' of --now' : ''}`] ??= undone;
    await expectSettings(2 * size);
    await api.delete(git);
  }
  return results;
}
