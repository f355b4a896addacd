import { inject } from 'vitest';
import { connect } from './api.js';
import { runCommand } from './in-process.js';

/** The server that all of test/e2e shares. A test that breaks anything cluster-wide starts its own. */
export const server = inject('server');
export const api = connect(server);

/** `runCommand` against the shared server. */
export const fieldmend = (args, options) => runCommand(args, { kubeconfig: server.kubeconfig, ...options });
