import { readFile } from 'node:fs/promises';
import { messageOf } from '../../errors.js';
import type { ClusterEntry } from './kubeconfig.js';

/** The certificate authority that the entry names, if it names one. Node would take any bytes, and trust nothing. */
export async function readAuthority(cluster: ClusterEntry): Promise<Buffer | undefined> {
  const { 'certificate-authority-data': data, 'certificate-authority': file } = cluster;
  let authority: Buffer | undefined;
  try {
    authority = data ? Buffer.from(data, 'base64') : file ? await readFile(file) : undefined;
  } catch (error) {
    throw new Error(`its certificate authority cannot be read: ${messageOf(error)}`, { cause: error });
  }
  if (authority?.includes('-----BEGIN') === false)
    throw new Error(`its certificate authority is not a PEM certificate${data ? ' in base64' : ''}`);
  return authority;
}
