import { expect, test } from 'vitest';
import { healthOf } from '../../src/forecast/health.js';

const condition = (type, status) => ({ conditions: [{ type, status }] });

test.each([
  [{}, undefined],
  [{ observedGeneration: 2 }, undefined],
  [{ observedGeneration: '2', ...condition('Ready', 'True') }, 'healthy'],
  [{ observedGeneration: 1, ...condition('Ready', 'True') }, 'progressing'],
  [condition('Ready', 'False'), 'progressing'],
  [condition('Reconciling', 'True'), 'progressing'],
  [condition('Stalled', 'True'), 'failed'],
])('a custom resource with the status %j is %s', (status, expected) => {
  const thing = {
    apiVersion: 'example.com/v1',
    kind: 'Thing',
    metadata: { name: 'x', generation: 2 },
    status,
  };
  expect(healthOf(thing)?.state).toBe(expected);
});
