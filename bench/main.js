// Measures fieldmend beside kubectl and a bare client, on real API servers that it starts and seeds.
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from '../test/support/api.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { CLI } from '../test/support/run-cli.js';
import { measureApps } from './apps.js';
import { measureCheck } from './check.js';
import { measureDiff } from './diff.js';
import { measureLeftovers } from './leftovers.js';
import { compare, row } from './measure.js';
import { measureMigrate } from './migrate.js';
import { programsFor } from './programs.js';
import { measureReleases } from './releases.js';
import { measureLargeScan, measureScan } from './scan.js';
import { seedCluster, takeSnapshot } from './seed.js';

const USUAL_PARTS = ['help', 'leftovers', 'scan', 'diff', 'check', 'migrate', 'releases', 'apps'];
const PARTS = [...USUAL_PARTS, 'large'];
const SETTLE_MS = 3000;

const { values: options } = parseArgs({
  options: {
    objects: { type: 'string', default: '10000' },
    releases: { type: 'string', default: '500' },
    runs: { type: 'string', default: '3' },
    only: { type: 'string', default: USUAL_PARTS.join(',') },
    against: { type: 'string' },
  },
});
const sizes = {
  objects: Number(options.objects),
  releases: Number(options.releases),
  runs: Number(options.runs),
};
const chosen = options.only.split(',');
const unknown = chosen.find((part) => !PARTS.includes(part));
if (unknown !== undefined)
  throw new Error(`There is no part "${unknown}". --only takes ${PARTS.join(', ')}.`);
const wanted = (...parts) => parts.some((part) => chosen.includes(part));

async function onNewServer(measure) {
  const server = await startControlPlane();
  const api = connect(server);
  try {
    console.log(
      `${cpus().length} x ${cpus()[0].model}, Node ${process.version}, Kubernetes ${server.version}`,
    );
    await measure({ server, api, ...sizes, ...programsFor(server, options.against) });
  } finally {
    api.close();
    await server.stop();
  }
}

async function measureHelp({ node, runs }) {
  const { help, empty } = await compare(Math.max(runs, 11), {
    help: () => node(CLI, '--help'),
    empty: () => node('-e', ''),
  });
  console.log('Start-up');
  row('fieldmend --help', `${Math.round(help.seconds * 1000)} ms`);
  row('an empty Node process', `${Math.round(empty.seconds * 1000)} ms`);
}

async function measureSeeded(bench) {
  await seedCluster(bench.api, bench.objects);
  const snapshot = await takeSnapshot(bench.server, bench.api);
  const small = wanted('scan', 'large') && (await measureScan(bench));
  if (wanted('diff')) await measureDiff(bench);
  if (wanted('check')) await measureCheck(bench);
  if (wanted('migrate')) await measureMigrate(bench, () => snapshot.put(0).then(() => sleep(SETTLE_MS)));
  if (!wanted('large')) return;
  for (let copy = 1; copy < 10; copy++) await snapshot.put(copy);
  await sleep(SETTLE_MS);
  await measureLargeScan({ ...bench, objects: bench.objects * 10 }, small);
}

if (chosen.some((part) => part !== 'releases' && part !== 'apps')) {
  await onNewServer(async (bench) => {
    if (wanted('help')) await measureHelp(bench);
    if (wanted('leftovers')) await measureLeftovers(bench);
    if (wanted('scan', 'diff', 'check', 'migrate', 'large')) await measureSeeded(bench);
  });
}
if (wanted('releases')) await onNewServer(measureReleases);

if (wanted('apps')) await onNewServer(measureApps);
