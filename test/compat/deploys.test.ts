// Generated releases, deployed by the real programs, which judge what fieldmend says of them.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DEPLOYERS } from '../support/deploys/deployers.js';
import { generateDeploy } from '../support/deploys/generate.js';
import { claimsFor, exercisedBy } from '../support/deploys/judge.js';
import { playDeploy } from '../support/deploys/play.js';
import { GADGET_CRD } from '../support/deploys/settings.js';
import { cliEnvironment } from '../support/run-cli.js';
import { seedsIn } from '../support/random.js';
import { startArgoCd } from './argocd-server.js';
import { startControllerManager } from './controllers.js';
import { programs } from './programs.js';
import { startWorkbench } from './workbench.js';

// A few that are varied enough; the nightly run has 500. The last four have each found a fault.
const USUAL = { seeds: '1-4,15,17,68,272,312,332,492', deployers: 'helm3,helm4,kubectl,kubectl-server-side' };
const { FIELDMEND_TEST_SEEDS: seeds = USUAL.seeds, FIELDMEND_TEST_DEPLOYERS: deployers = USUAL.deployers } =
  process.env;

const stories = seedsIn(seeds).map((seed) => generateDeploy(seed, deployers.split(',')));
const exercised = new Set();
let workbench, bench, controllers;

beforeAll(async () => {
  workbench = await startWorkbench();
  const { plane, api, home } = workbench;
  await api.installCrd(GADGET_CRD);
  controllers = await startControllerManager(plane, 'garbagecollector,resourcequota,pvc-protection');
  bench = {
    api,
    home,
    kubeconfig: plane.kubeconfig,
    env: cliEnvironment({ kubeconfig: plane.kubeconfig, home }),
    programs: { helm3: await programs.helm3(), helm4: await programs.helm4(), kubectl: plane.kubectl },
    argo: deployers.includes('argocd') ? await startArgoCd(plane, api) : undefined,
  };
});

afterAll(async () => {
  await bench?.argo?.stop();
  await controllers?.stop();
  await workbench?.stop();
});

function retell({ seed, steps, next, mistake, reshaping }) {
  const settings = (declared) =>
    [...declared].map(
      ([{ kind, name }, value]) =>
        `${kind}${name.replace(/^.*(spec|\])(?=\.)/, '')}=${JSON.stringify(value)}`,
    );
  return [
    ...steps.map(({ deployer, declared, entry }) =>
      entry
        ? `${entry.manager} writes ${settings([[entry.setting, entry.value]])}`
        : `${deployer} deploys ${settings(declared).join(' ')}`,
    ),
    `The manifests become ${settings(next).join(' ')}${mistake ? ', at first with a mistake' : ''}`,
    `Last, ${JSON.stringify(reshaping, (_, value) => value?.metadata?.name ?? value)}`,
    `To repeat: FIELDMEND_TEST_SEEDS=${seed} FIELDMEND_TEST_DEPLOYERS=${deployers} npm run test:compat -- deploys`,
  ].join('\n  - ');
}

describe('generated deploys', () => {
  test.concurrent.each(stories)('seed $seed, by $deployer', async (story) => {
    const record = { story, deployer: DEPLOYERS[story.deployer], ...(await playDeploy(story, bench)) };
    for (const what of exercisedBy(record)) exercised.add(what);
    for (const [claim, judge] of Object.entries(claimsFor(record))) {
      try {
        judge(record);
      } catch (error) {
        throw new Error(`"${claim}" fails: ${error.message}\n  - ${retell(story)}`, { cause: error });
      }
    }
  });
});

test.runIf(stories.length >= seedsIn(USUAL.seeds).length && deployers === USUAL.deployers)(
  'they are varied enough',
  () => {
    expect([...exercised].sort()).toEqual([
      'a conflict',
      ...['contested', 'data', 'in-use', 'none'].map((hazard) => `a deletion with the hazard ${hazard}`),
      'a deploy over quota',
      'a deploy that passes unaided',
      'a guarded setting',
      'a hotfix',
      'a misspelt field that is dropped',
      'a misspelt field that is refused',
      'a refused deploy',
      'add by controller',
      'add by former-deployer',
      'add by person',
      'add by unknown',
      ...['contested', 'extra', 'extra, kept', 'missing'].map((finding) => `an object that is ${finding}`),
      'an undo of a deletion',
      'change by person',
      'remove by nobody',
    ]);
  },
);
