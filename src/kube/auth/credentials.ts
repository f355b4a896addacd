import { createSecureContext } from 'node:tls';
import { messageOf } from '../../errors.js';
import type { Context } from '../config/context.js';
import { PluginPolicyError } from '../config/kuberc.js';
import { systemRoots } from '../config/system-roots.js';
import { ConnectionError } from '../errors.js';
import type { Login } from '../http/exchange.js';
import { runExecPlugin } from './exec-plugin.js';
import { identityReader, type ClientIdentity } from './identity.js';
import { allowedProgram, requireShellAllowed } from './plugin-policy.js';

export interface Credential extends Login {
  expiresAt: number;
}

/** Files are rotated under a running process, a pod's token among them. */
const REREAD_MS = 60_000;
/** A plugin whose clock is behind ours must not be run for every request. */
const SHORTEST_LIFE_MS = 1000;
/** A plugin that failed is not run again by each waiting request, but may have recovered by then. */
const FAILURE_LIFE_MS = 10_000;

/** The context's credential: fetched once however many requests wait for it, and kept until it expires or is refused. */
export class Credentials {
  private pending?: Promise<Credential>;
  private current?: Credential;
  private readIdentity?: () => Promise<ClientIdentity>;
  private program?: string;
  /** The credential that was fetched after a 401 and has not been accepted since. */
  private unproven?: Promise<Credential>;

  constructor(private readonly context: Context) {}

  get(): Promise<Credential> {
    if (this.current && this.current.expiresAt <= Date.now()) this.forget();
    return (this.pending ??= this.fetch().then(
      (credential) => (this.current = credential),
      (error: unknown) => {
        setTimeout(() => this.forget(), FAILURE_LIFE_MS).unref();
        if (error instanceof PluginPolicyError) throw error;
        throw new ConnectionError(messageOf(error), false, 'credentials');
      },
    ));
  }

  accepted(credential: Credential): void {
    if (credential === this.current) this.unproven = undefined;
  }

  /** After a 401: whether there is another credential to try. A user who is locked out is not prompted again and again. */
  async renew(refused: Credential): Promise<boolean> {
    if (refused === this.current) {
      if (this.unproven) return false;
      this.forget();
      this.unproven = this.get();
    }
    const next = await this.get();
    return next.authorization !== refused.authorization || String(next.cert) !== String(refused.cert);
  }

  private forget(): void {
    this.pending = this.current = undefined;
  }

  private async fetch(): Promise<Credential> {
    const { server, cluster, user } = this.context;
    // Like kubectl, send no credential in the clear.
    if (server.protocol === 'http:') return { expiresAt: Infinity };

    if (!this.readIdentity && user['auth-provider']?.config?.['cmd-path']) await requireShellAllowed();
    this.readIdentity ??= identityReader(this.context);
    const identity = await this.readIdentity();
    if (user.exec && !identity.authorization && !identity.cert) {
      this.program ??= await allowedProgram(user.exec.command ?? '');
      const { token, cert, key, expiresAt } = await runExecPlugin(
        this.program,
        user.exec,
        cluster,
        identity.ca,
      );
      const issued = { ca: identity.ca, cert, key, authorization: token && `Bearer ${token}` };
      return toCredential(issued, Math.max(expiresAt, Date.now() + SHORTEST_LIFE_MS));
    }
    return toCredential(identity, Date.now() + REREAD_MS);
  }
}

function toCredential({ ca, cert, key, authorization }: ClientIdentity, expiresAt: number): Credential {
  if (/[^ -~]/.test(authorization ?? '')) throw new Error('the token holds a character that cannot be sent');
  if (cert && !key) throw new Error('the client certificate has no key');
  try {
    const secureContext = createSecureContext({ ca: ca ?? systemRoots(), cert, key });
    return { secureContext, cert, authorization, expiresAt };
  } catch (error) {
    throw new Error(`the client certificate and key are not a usable pair (${messageOf(error)})`, {
      cause: error,
    });
  }
}
