import { expect, it } from 'vitest';
import { proxyFromEnvironment } from '../../src/kube/http/proxy.js';

const HTTPS_PROXY = 'http://proxy.test:3128';

it.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.org, EXAMPLE.com', false],
  ['https://example.com', 'example.com', false],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com', '*.example.com', false],
  ['https://notexample.com', 'example.com', true],
  ['https://api.example.com', 'example.com:443', false],
  ['https://api.example.com:6443', 'example.com:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8', true],
  ['https://10.1.2.3', '10.0.0.0/99,2.3', true],
  ['https://10.1.2.3:6443', '10.1.2.3:6443', false],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://[fd00::1]', 'fd00:0::1', false],
  ['https://[fd00::1]:6443', '[fd00::1]:6443', false],
  ['https://localhost:6443', '', false],
  ['https://127.0.0.2', '', false],
  ['https://127.example.com', '', true],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY=%j is proxied: %s', (server, NO_PROXY, proxied) => {
  expect(proxyFromEnvironment(new URL(server), { HTTPS_PROXY, NO_PROXY })).toBe(
    proxied ? HTTPS_PROXY : undefined,
  );
});

it('prefers the upper-case variable, and assumes http', () => {
  const server = new URL('https://api.example.com');
  expect(proxyFromEnvironment(server, { https_proxy: 'lower:1' })).toBe('http://lower:1');
  expect(proxyFromEnvironment(server, { https_proxy: 'lower:1', HTTPS_PROXY })).toBe(HTTPS_PROXY);
});
