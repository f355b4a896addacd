// A namespace of histories on a real server, and fieldmend on many of them at once.
import { writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { runCommand } from '../in-process.js';
import { tempDir } from '../processes.js';
import { decode, encode } from './codec.js';
import { RemoteObject } from './remote-object.js';

const typeOf = ({ apiVersion, kind }) => [kind, ...apiVersion.split('/').slice(0, -1)].join('.');

export class Batch {
  #home = tempDir('home');

  static async use({ server, api }, work) {
    const agent = new Agent({ keepAlive: true, maxSockets: 4, ca: server.ca });
    try {
      return await work(new Batch({ server, api, agent }, await api.freshNamespace('histories')));
    } finally {
      agent.destroy();
    }
  }

  constructor(cluster, namespace) {
    this.cluster = cluster;
    this.namespace = namespace;
  }

  /** A record for each history, with its `object`. What is learnt of it later goes in there too. */
  recordsOf(histories) {
    const objectOf = ({ ref }) => new RemoteObject(this.cluster, this.namespace, ref);
    return histories.map((history) => ({ history, object: objectOf(history), reports: {} }));
  }

  scopeOf(records) {
    return [...records.map(({ object: { ref } }) => `${typeOf(ref)}/${ref.name}`), '-n', this.namespace];
  }

  pathOf(name) {
    return join(this.#home, name);
  }

  /** Writes the manifests to a file, and returns its path. */
  source(name, items) {
    writeFileSync(this.pathOf(name), encode({ apiVersion: 'v1', kind: 'List', items }));
    return this.pathOf(name);
  }

  /** Runs fieldmend, and files what it says of each record's object under `reports[stage]`. */
  async report(stage, records, args) {
    if (records.length === 0) return;
    const options = { kubeconfig: this.cluster.server.kubeconfig, home: this.#home };
    const { code, stdout, stderr } = await runCommand([...args, '-o', 'json'], options);
    if (!stdout) throw new Error(`fieldmend ${args.join(' ')} exited with ${code}\n${stderr}`);
    const { objects } = decode(stdout);
    for (const { object, reports } of records)
      reports[stage] = objects.find(({ name }) => name === object.ref.name);
  }
}

/** Sets `record[stage]` of each record to what `act` resolves to. */
export function note(stage, records, act) {
  return Promise.all(records.map(async (record) => (record[stage] = await act(record))));
}

export const read = ({ object }) => object.read();
export const wasMigrated = (stage) => (record) => record.reports[stage]?.status === 'migrated';
