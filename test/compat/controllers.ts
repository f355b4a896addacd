import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';

/** Runs some of Kubernetes' own controllers, named with commas between them. */
export async function startControllerManager(plane, controllers) {
  const args = [
    `--kubeconfig=${plane.kubeconfig}`,
    '--secure-port=0',
    '--leader-elect=false',
    '--kube-api-qps=200',
    `--controllers=${controllers}`,
  ];
  return startDaemon(await programs.controllerManager(), args, {
    env: cliEnvironment({ kubeconfig: plane.kubeconfig }),
    logFile: join(plane.dir, 'kube-controller-manager.log'),
  });
}

/**
 * Runs the real workload controllers, and plays the kubelet: a pod becomes ready unless it lacks a variable
 * that its `needs` annotation names, or its namespace is in `frozen`.
 */
export async function startControllers({ plane, api }) {
  const manager = await startControllerManager(plane, 'deployment,replicaset,statefulset');
  const frozen = new Set();
  let isRunning = true;

  async function kubelet() {
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    while (isRunning) {
      manager.assertRunning();
      const query = '/api/v1/pods?fieldSelector=status.phase%3DPending';
      for (const pod of (await api.request('GET', query)).items) {
        if (frozen.has(pod.metadata.namespace) || !canStart(pod)) continue;
        const ref = { ...pod, apiVersion: 'v1', kind: 'Pod' };
        // The uid makes it fail for a pod that has been replaced since the list.
        const patch = { metadata: { uid: pod.metadata.uid }, status };
        await api.patch('kubelet', ref, patch, { subresource: 'status' }).catch((error) => {
          if (![404, 409, 422].includes(error.status)) throw error;
        });
      }
      await sleep(200);
    }
  }
  const running = kubelet();

  return {
    frozen,
    async stop() {
      isRunning = false;
      await running.finally(() => manager.stop());
    },
  };
}

function canStart({ metadata, spec }) {
  const needs = metadata.annotations?.needs;
  return !needs || spec.containers[0].env?.some(({ name }) => name === needs);
}
