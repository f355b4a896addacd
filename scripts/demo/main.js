// Shows the problem and its cure on a real API server. With --keep, the server stays up until Ctrl-C.
import { deepStrictEqual, strictEqual } from 'node:assert';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { connect } from '../../test/support/api.js';
import { startControlPlane } from '../../test/support/control-plane.js';
import { start } from '../../test/support/processes.js';
import { CLI, cliEnvironment } from '../../test/support/run-cli.js';
import { deployShop, installLedger, installRelease, reconcileShop } from './shop.js';

const options = process.argv.slice(2);
if (options.some((option) => option !== '--keep')) {
  console.error('Usage: npm run demo [-- --keep]');
  process.exit(2);
}

const hasColours = process.stdout.isTTY && process.stdout.hasColors();
const heading = (text) => console.log(hasColours ? `\n\x1b[1m${text}\x1b[22m` : `\n${text}`);

async function fieldmend(args, expectedCode = 0) {
  console.log(`\n$ fieldmend ${args.join(' ')}`);
  const { TERM, NO_COLOR, LANG } = process.env;
  const env = cliEnvironment({
    kubeconfig: server.kubeconfig,
    home: server.dir,
    env: { TERM, NO_COLOR, LANG },
  });
  const { code } = await start(process.execPath, [CLI, ...args], { env, cwd: server.dir, stdio: 'inherit' })
    .result;
  if (code !== expectedCode) throw new Error(`fieldmend exited with ${code}`);
}

async function reconcileAndShow(expected) {
  const live = await reconcileShop(api, 'shop');
  console.log(`\n   Deployment web   env: ${live.env}   replicas: ${live.replicas}`);
  console.log(`   Service web      ports: ${live.ports}`);
  deepStrictEqual(live, expected);
}

async function offerPlayground() {
  await deployShop(api, 'playground');
  await reconcileShop(api, 'playground');
  const bin = join(server.dir, 'bin');
  mkdirSync(bin);
  symlinkSync(CLI, join(bin, 'fieldmend'));
  symlinkSync(server.kubectl, join(bin, 'kubectl'));

  heading('The server stays up until you press Ctrl-C. In another terminal:');
  console.log(`
export KUBECONFIG=${server.kubeconfig}
export PATH=${bin}${delimiter}$PATH
fieldmend diff -n playground

The namespace "playground" holds the same objects, not yet fixed.`);
}

console.log('Starting etcd and kube-apiserver on 127.0.0.1. No other cluster is touched.');
const server = await startControlPlane({ context: 'demo' });
const api = connect(server);

heading(`1. A shop on Kubernetes ${server.version}, first deployed with Helm 3`);
console.log('   Flux and Argo CD have taken it over. This script sends their server-side applies for them.');
await deployShop(api, 'shop');

heading('2. LEGACY_CHECKOUT, the debug port and replicas are deleted from Git');
console.log('   The reconcile succeeds, and all three are still in the cluster:');
await reconcileAndShow({ env: 'LOG_LEVEL, LEGACY_CHECKOUT', replicas: 5, ports: 'http, debug' });

heading('3. See what is live and was not deployed, and who put it there');
await fieldmend(['diff', '-n', 'shop'], 1);

heading('4. Hand the leftovers to the controllers');
await fieldmend(['fix', '-n', 'shop', '--yes']);

heading('5. The same reconcile again');
console.log('   The variable and the port are pruned. A guard kept replicas from falling to 1:');
await reconcileAndShow({ env: 'LOG_LEVEL', replicas: 5, ports: 'http' });

heading('6. Someone needed them after all');
await fieldmend(['undo', '--restore-values', '--yes']);
await reconcileAndShow({ env: 'LOG_LEVEL, LEGACY_CHECKOUT', replicas: 5, ports: 'http, debug' });

heading('7. A Helm 4 release, scaled with kubectl, can no longer be upgraded');
console.log("   This script stores Helm's record and sends its apply for it. The server answers:");
const upgrade = await installRelease(api, 'billing');
const refusal = await upgrade().catch((error) => error);
strictEqual(refusal.status, 409);
console.log(`\n   ${refusal.body.message}`);

heading("8. Find out what blocks it, from Helm's record alone");
await fieldmend(['check', '-n', 'billing'], 1);

heading('9. Clear the way, and upgrade again');
await fieldmend(['fix', 'deployment.apps/web', '-n', 'billing', '--yes']);
const { replicas } = (await upgrade()).spec;
console.log(`\n   The upgrade passes.   replicas: ${replicas}`);
strictEqual(replicas, 2);

heading('10. Another release once had an admin Service. See who deploys what');
const nextManifests = await installLedger(api, 'ledger');
await fieldmend(['inventory', '-n', 'ledger']);

heading("11. Its chart's next version has lost the volume claim. Check before you deploy");
writeFileSync(join(server.dir, 'next.json'), JSON.stringify(nextManifests));
await fieldmend(['check', 'next.json', '--app', 'release/ledger/web', '--complete'], 1);

if (options.includes('--keep')) {
  await offerPlayground();
} else {
  await server.stop();
  console.log('\nThe server is stopped and its data removed. To explore it: npm run demo -- --keep');
}
api.close();
