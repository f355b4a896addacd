// A scan of a cluster that Helm deploys, where every release's record has to be read.
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import pMap from 'p-map';
import { compare, figures, row } from './measure.js';
import { configMap, deployment, generator } from './seed.js';

const NAMESPACES = 20;
const OBJECTS_EACH = 20;
const CHART_FILES = 25;
const FILE_BYTES = 4000;
const LABEL = 'app.kubernetes.io/managed-by';

export async function measureReleases({ api, fieldmend, releases, runs }) {
  await seedReleases(api, releases);
  const expected = new RegExp(`\\b${releases} fixable`);
  const { scan } = await compare(runs, { scan: () => fieldmend(expected, 'scan', '-A') });
  // The figure means nothing unless the records are read.
  await fieldmend(/"basis": ?"release"/, 'scan', 'deployments', '-A', '-o', 'json');
  console.log(`Scanning ${releases} Helm releases of ${OBJECTS_EACH} objects`);
  row('fieldmend scan', figures(scan));
}

/** Helm 4 has installed each release, and adopted its first object, which had one setting more. */
export async function seedReleases(api, count) {
  const random = generator(2);
  const namespaces = await pMap(Array.from({ length: NAMESPACES }), () => api.freshNamespace('helm'));
  async function install(index) {
    const [name, namespace] = [`release-${index}`, namespaces[index % NAMESPACES]];
    const render = (n, more = []) => {
      const labels = { 'app.kubernetes.io/instance': name, 'helm.sh/chart': `chart-${index}-1.0.0` };
      const settings = Array.from({ length: 12 }, (_, key) => [
        `SETTING_${key}`,
        `value-${index}-${n}-${key}`,
      ]);
      return (n % 4 === 0 ? deployment : configMap)({ name: `${name}-${n}`, labels }, [...settings, ...more]);
    };
    const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
    const marked = ({ metadata, ...rest }) => ({
      ...rest,
      metadata: { ...metadata, namespace, annotations, labels: { ...metadata.labels, [LABEL]: 'Helm' } },
    });
    const manifests = Array.from({ length: OBJECTS_EACH }, (_, n) => render(n));
    await api.clientSideApply('kubectl-client-side-apply', marked(render(0, [['OLD', 'true']])));
    for (const manifest of manifests) await api.apply('helm', marked(manifest));
    await api.create('Helm', recordOf(name, namespace, manifests, random));
  }
  await pMap(Array(count).keys(), install, { concurrency: 8 });
}

function recordOf(name, namespace, manifests, random) {
  const template = () => {
    let text = '';
    while (text.length < FILE_BYTES)
      text += `  key${random(5000)}: {{ .Values.part${random(500)}.value${random(5000)} | quote }}\n`;
    return btoa(text);
  };
  const templates = Array.from({ length: CHART_FILES }, (_, n) => ({
    name: `templates/${n}.yaml`,
    data: template(),
  }));
  const release = {
    name,
    namespace,
    version: 1,
    apply_method: 'ssa',
    info: { status: 'deployed', description: 'Install complete' },
    chart: { metadata: { name, version: '1.0.0' }, templates },
    manifest: manifests
      .map((manifest, n) => `---\n# Source: ${name}/templates/${n}.yaml\n${dump(manifest, { noRefs: true })}`)
      .join(''),
  };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: {
      name: `sh.helm.release.v1.${name}.v1`,
      namespace,
      labels: { owner: 'helm', name, status: 'deployed', version: '1' },
    },
    data: { release: btoa(gzipSync(JSON.stringify(release)).toString('base64')) },
  };
}
