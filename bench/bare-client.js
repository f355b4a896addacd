// The least that a Node process can do to make fieldmend's requests: no planning, checks, journal or report.
// Usage: node bare-client.js scan|diff|migrate, with BENCH_URL, BENCH_CA and BENCH_TOKEN set.
import { Agent, request } from 'node:https';

const { BENCH_URL: url, BENCH_CA: ca, BENCH_TOKEN: token } = process.env;
const agent = new Agent({ keepAlive: true, ca });
const TYPES = { '/apis/apps/v1': 'deployments', '/api/v1': 'configmaps' };
/** A fifth of the seeded namespaces is enough to tell a rate. */
const SAMPLE = ['bench-0-00', 'bench-0-01', 'bench-0-02', 'bench-0-03'];
const METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

function send(path, { accept = 'application/json', patch } = {}) {
  const headers = { authorization: `Bearer ${token}`, accept, 'content-type': 'application/json-patch+json' };
  return new Promise((resolve, reject) => {
    const outgoing = request(url + path, { method: patch ? 'PATCH' : 'GET', agent, headers }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const text = Buffer.concat(chunks).toString();
        if (response.statusCode === 200) resolve(JSON.parse(text));
        else reject(new Error(`${path}: ${text}`));
      });
    });
    outgoing.on('error', reject).end(patch && JSON.stringify(patch));
  });
}

async function scan([root, plural]) {
  let next = '';
  do {
    const page = await send(`${root}/${plural}?limit=500&continue=${encodeURIComponent(next)}`, {
      accept: METADATA,
    });
    next = page.metadata.continue;
  } while (next);
}

/** Each list is read as metadata and then whole, as fieldmend does. */
async function* wholeObjects(namespaces) {
  for (const namespace of namespaces) {
    for (const [root, plural] of Object.entries(TYPES)) {
      const list = `${root}/namespaces/${namespace}/${plural}`;
      await send(list, { accept: METADATA });
      for (const object of (await send(list)).items) yield [`${list}/${object.metadata.name}`, object];
    }
  }
}

const unchanged = ({ resourceVersion }) => ({
  op: 'replace',
  path: '/metadata/resourceVersion',
  value: resourceVersion,
});

/** One dry run of the object without its leftover. */
function render(path, { metadata, data }) {
  const leftover = data ? `/data/${Object.keys(data)[0]}` : '/spec/template/spec/containers/0/env/0';
  const patch = [
    unchanged(metadata),
    { op: 'remove', path: '/metadata/annotations' },
    { op: 'remove', path: leftover },
    { op: 'add', path: '/metadata/managedFields', value: [{}] },
  ];
  return send(`${path}?dryRun=All`, { patch });
}

async function migrate(path, object) {
  const { metadata } = object;
  await render(path, object);
  const stale = metadata.managedFields.find(({ operation }) => operation === 'Update');
  const value = [{ ...stale, manager: 'kustomize-controller', operation: 'Apply' }];
  const patch = [unchanged(metadata), { op: 'add', path: '/metadata/managedFields', value }];
  await send(`${path}?dryRun=All`, { patch });
  await send(path, { patch });
}

const JOBS = { migrate: [migrate, SAMPLE], diff: [render, SAMPLE.slice(0, 2)] };
const [act, namespaces] = JOBS[process.argv[2]] ?? [];
if (act) {
  const work = wholeObjects(namespaces);
  let done = 0;
  const worker = async () => {
    for await (const [path, object] of work) await act(path, object).then(() => done++);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  console.log(done);
} else {
  await Promise.all(Object.entries(TYPES).map(scan));
}
agent.destroy();
