// Plays a generated deploy with the real programs, and notes what fieldmend says and what then really happens.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../in-process.js';
import { mustRun, nextSecond, removeDir, tempDir } from '../processes.js';
import { DEPLOYERS } from './deployers.js';
import { playReshaping } from './reshaping.js';
import { manifestsOf, withValue } from './settings.js';

/**
 * Resolves to a record of each stage. In it, `live` has the objects by kind, `deploy` is `{ failed, output }`, and a
 * run of fieldmend is its JSON report with its exit `code`.
 */
export async function playDeploy(story, bench) {
  const [release, twin] = [await Release.open(bench, story), await Release.open(bench, story)];
  const { current, next, mistake } = story;
  const record = {};

  await release.playPast();
  if (story.deployer.startsWith('argocd') && story.steps[0].deployer === 'helm3')
    record.moved = await release.finishMove();
  record.drifted = { live: await release.read(), diff: await release.fieldmend(['diff', '--all'], current) };

  if (story.deploysFirst) {
    const sent = mistake ? new Map([...next, mistake]) : next;
    record.unaided = {
      diff: await release.fieldmend(['diff', '--all'], sent),
      check: await release.fieldmend(['check', '--all'], sent),
      deploy: await release.deploy(sent),
      live: await release.read(),
    };
  }

  const fix = (...flags) => release.fieldmend(['fix', '--yes', '--wait=0', ...flags], next);
  record.cautious = {
    before: await release.read(),
    fix: await fix(),
    fixed: await release.read(),
    deploy: await release.deploy(next),
    live: await release.read(),
  };

  record.thorough = {
    fix: await fix('--take-edits'),
    deploy: await release.deploy(next),
    live: await release.read(),
  };
  record.fresh = { deploy: await twin.deploy(next), live: await twin.read() };

  const [run] = record.thorough.fix.runs ?? [];
  if (run) {
    record.undone = {
      undo: await release.fieldmend(['undo', run.id, '--restore-values', '--yes']),
      deploy: await release.deploy(next),
      live: await release.read(),
    };
  }
  record.reshaped = await playReshaping(story.reshaping, release, manifestsOf(next));
  for (const { place } of [release, twin]) removeDir(place.folder);
  return record;
}

/** One namespace, with the story's deployer. */
class Release {
  static async open(bench, story) {
    const place = {
      ...bench,
      namespace: await bench.api.freshNamespace('deploy'),
      folder: tempDir('deploy'),
    };
    return new Release(place, story);
  }

  constructor(place, story) {
    this.place = place;
    this.story = story;
    this.deployer = DEPLOYERS[story.deployer].at(place);
  }

  deploy(declared, deployer) {
    return this.send(manifestsOf(declared), deployer);
  }

  /** Entries are dated to the second, so each deploy has its seconds to itself. */
  async send(manifests, deployer = this.deployer) {
    await nextSecond();
    return deployer.deploy(manifests).finally(nextSecond);
  }

  anotherRelease() {
    return DEPLOYERS[this.story.deployer].at({ ...this.place, release: 'other' });
  }

  async playPast() {
    for (const { deployer, declared, entry } of this.story.steps) {
      if (entry) {
        await (declared ? this.hotfix(entry, declared) : this.edit(entry));
        continue;
      }
      const program = deployer === this.story.deployer ? this.deployer : DEPLOYERS[deployer].at(this.place);
      const { failed, output } = await this.deploy(declared, program);
      if (failed) throw new Error(`A deploy by ${deployer} that should pass has failed: ${output}`);
    }
  }

  /** Runs what `diff` prints to make the former deployer let go. */
  async finishMove() {
    const { programs, namespace, env } = this.place;
    const diff = await this.run(['diff', '-n', namespace]);
    for (const command of new Set(diff.objects.flatMap((object) => object.command ?? [])))
      await mustRun('sh', ['-c', command.replace(/^kubectl/, programs.kubectl)], { env });
    return { diff, live: await this.read() };
  }

  async edit({ setting, value, manager }) {
    const live = (await this.read())[setting.kind];
    await this.place.api.replace(manager, withValue(live, setting.path, value));
  }

  async hotfix({ setting, value }, declared) {
    const { programs, namespace, env } = this.place;
    const manifest = manifestsOf(new Map([...declared, [setting, value]])).find(
      ({ kind }) => kind === setting.kind,
    );
    await mustRun(programs.kubectl, ['apply', '-n', namespace, '-f', '-'], {
      env,
      stdin: JSON.stringify(manifest),
    });
  }

  async read() {
    const { api, namespace } = this.place;
    const refs = manifestsOf(new Map()).map((each) => ({
      ...each,
      metadata: { ...each.metadata, namespace },
    }));
    return Object.fromEntries(await Promise.all(refs.map(async (ref) => [ref.kind, await api.get(ref)])));
  }

  fieldmend(args, declared) {
    return this.run(args, declared && manifestsOf(declared));
  }

  /** A deployer that keeps no list needs its complete manifests. */
  async diffWhole(manifests) {
    await this.deployer.settle?.();
    return DEPLOYERS[this.story.deployer].keepsList
      ? this.run(['diff', '-n', this.place.namespace])
      : this.run(['diff', '--complete'], manifests);
  }

  /** Each release keeps its journals to itself, so that a run need not read those of every other seed. */
  async run([command, ...flags], manifests, options = {}) {
    const { kubeconfig, home, folder, namespace } = this.place;
    const config = join(folder, 'config.json');
    writeFileSync(config, JSON.stringify({ journals: { namespace } }));
    const deploy = manifests ? this.deployer.words(manifests, command, options) : [];
    const args = [command, ...flags, '-o', 'json', '--config', config, ...deploy];
    const result = await runCommand(args, { kubeconfig, home, env: { XDG_DATA_HOME: folder } });
    return { ...result.json, code: result.code };
  }
}
