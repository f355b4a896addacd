import { afterAll, beforeAll, describe } from 'vitest';
import { connect } from '../support/api.js';
import { loadCases, manifestsOf, servedCases } from '../support/cases/stage.js';
import { describeCases } from '../support/cases/suite.js';
import { startControlPlane } from '../support/control-plane.js';

// docs/contributing.md lists these versions. The e2e tests play the same cases on the newest.
const OLD_VERSIONS = ['1.22.4', '1.29.4'];

const ON_1_22 = {
  // It refuses any change to a Job's completions.
  'indexed-job': { stillOwns: ['fieldmend-held'] },
  // It resets a Service's ipFamilyPolicy, which later versions put back.
  'pinned-addresses': { becomes: { '.spec.ipFamilyPolicy': 'SingleStack' } },
  // It tracks a map inside a schemaless field as one value, which the controller's apply has already replaced.
  'custom-resource': { gone: ['.spec.parts[b]'] },
  // The operator's patch has made the whole map its own.
  'schemaless-live-child': { gone: undefined, stillOwns: ['widget-operator'] },
};

function casesFor(version) {
  if (!version.startsWith('1.22.')) return loadCases();
  // Before 1.23, autoscaling/v2 was called v2beta2.
  const text = JSON.stringify(loadCases()).replaceAll('autoscaling/v2"', 'autoscaling/v2beta2"');
  return JSON.parse(text).map((story) => ({ ...story, ...ON_1_22[story.name] }));
}

/** Leaves out the cases with a field that the server does not have yet, which a dry-run apply tells. */
async function understoodCases(api, stories) {
  const isTooNew = (manifest) =>
    api.apply('test-setup', manifest, { dryRun: true }).then(
      () => false,
      (error) => error.message.includes('field not declared in schema'),
    );
  const understood = [];
  for (const story of await servedCases(api, stories)) {
    const manifests = [...manifestsOf(story), story.git].filter((manifest) => manifest?.kind);
    if (!(await Promise.all(manifests.map(isTooNew))).includes(true)) understood.push(story);
  }
  return understood;
}

describe.each(OLD_VERSIONS)('Kubernetes %s', (version) => {
  const cluster = {};
  beforeAll(async () => {
    const server = await startControlPlane({ version });
    Object.assign(cluster, { server, api: connect(server) });
  });
  afterAll(async () => {
    cluster.api?.close();
    await cluster.server?.stop();
  });
  describeCases(cluster, casesFor(version), understoodCases);
});
