// Redraws docs/report.png from a dry run on a real API server: npm run build && node test/browser/picture.js
import { join } from 'node:path';
import { createShop } from '../report/shop.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { PROJECT_ROOT, runCli } from '../support/run-cli.js';
import { launchChromium } from './chromium.js';

const server = await startControlPlane({ context: 'demo' });
const api = connect(server);
const browser = await launchChromium();
try {
  for (const name of ['shop', 'billing']) {
    await api.create('test-setup', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  }
  await createShop(api, 'shop', 'billing');
  const args = ['migrate', '-n', 'shop', '-n', 'billing', '--dry-run', '-o', 'html'];
  const { code, stdout, stderr } = await runCli(args, { kubeconfig: server.kubeconfig });
  if (code !== 0) throw new Error(`fieldmend exited with ${code}\n${stderr}`);

  const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, colorScheme: 'light' });
  await page.setContent(stdout);
  const { y, height } = await page.locator('.charts').boundingBox();
  const clip = { x: 0, y: 0, width: 1400, height: y + height + 8 };
  await page.screenshot({ path: join(PROJECT_ROOT, 'docs', 'report.png'), fullPage: true, clip });
} finally {
  api.close();
  await Promise.all([browser.close(), server.stop()]);
}
