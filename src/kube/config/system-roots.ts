import { readFileSync } from 'node:fs';
import tls from 'node:tls';

const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/**
 * Whom to trust where the kubeconfig names no authority. kubectl asks the operating system, where a company
 * installs its own; Node by itself knows only the public ones.
 */
export function systemRoots(): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  // From Node 22.15 on, which is the only way to the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const system = SSL_CERT_FILE
    ? readBundle(SSL_CERT_FILE)
    : (getCACertificates?.('system') ?? BUNDLES.flatMap(readBundle).slice(0, 1));
  const extra = NODE_EXTRA_CA_CERTS ? readBundle(NODE_EXTRA_CA_CERTS) : [];
  return [...(system.length > 0 ? system : tls.rootCertificates), ...extra];
}

function readBundle(file: string): string[] {
  try {
    return [readFileSync(file, 'utf8')];
  } catch {
    return [];
  }
}
