import { basename } from 'node:path';

/** Such as helm4, kubectl-1.34 and helm_linux_amd64, but not helmfile or a plugin. */
const PROGRAM = /^(helm|kubectl)(?:[-_.@]?(?:v?\d|linux|darwin|windows|amd64|arm64|exe))*$/;

/** Which deployer a command's first word stands for. */
export function programOf(word: string): 'helm' | 'kubectl' | undefined {
  return PROGRAM.exec(basename(word).toLowerCase())?.[1] as 'helm' | 'kubectl' | undefined;
}
