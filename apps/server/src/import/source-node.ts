import { type BackendAddress, type Endpoint, tlsOptions } from '@ebbcache/store';
import { Redis } from 'iovalkey';
import { printable } from '../printable';

export const PASSWORD_VARIABLE = 'EBB_IMPORT_PASSWORD';
const SILENCE_MS = 30_000;
const SIGN_IN_HINT = `Give its user and password in the URL, or the password in ${PASSWORD_VARIABLE}.`;

export type Word = string | number | Buffer;

/** An error that the source answered with. */
export class Refusal extends Error {
  /** Its first word, such as NOPERM. */
  readonly kind: string;

  constructor(reply: string, command: Word) {
    super(`The source refused ${command}: ${printable(reply)}`);
    this.kind = reply.split(' ', 1)[0];
  }
}

/** One connection to one server of the source. It is never reopened, as a cursor may mean nothing after a restart. */
export class SourceNode {
  private readonly client: Redis;
  private readonly name: string;
  private failure = 'the connection was closed';

  private constructor(endpoint: Endpoint, address: BackendAddress) {
    this.name = `${endpoint.host}:${endpoint.port}`;
    this.client = new Redis({
      host: endpoint.host,
      port: endpoint.port,
      family: 0,
      tls: address.isTls ? tlsOptions(endpoint, address) : undefined,
      lazyConnect: true,
      socketTimeout: SILENCE_MS,
      retryStrategy: () => null,
      enableReadyCheck: false,
      enableOfflineQueue: false,
    });
    this.client.on('error', (error: NodeJS.ErrnoException) => {
      this.failure = printable(error.code ?? error.message);
    });
  }

  static async open(endpoint: Endpoint, address: BackendAddress): Promise<SourceNode> {
    const node = new SourceNode(endpoint, address);
    try {
      await node.client.connect().catch(() => Promise.reject(node.lost()));
      await node.signIn(address);
      if (address.database !== 0) await node.ask('SELECT', address.database);
      // Since Redis 7.2, this keeps the reads from making every key look fresh to eviction.
      await node.tryAsk('CLIENT', 'NO-TOUCH', 'ON');
      return node;
    } catch (error) {
      node.close();
      throw error;
    }
  }

  /** Texts come as bytes. The commands of one turn leave in one write. */
  async ask<Reply>(command: string, ...words: Word[]): Promise<Reply> {
    const { stream } = this.client;
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    try {
      return (await this.client.callBuffer(command, ...words)) as Reply;
    } catch (error) {
      const { name, message } = error as Error;
      if (name !== 'ReplyError') throw this.lost();
      if (message.startsWith('NOAUTH')) throw new Error(`The source asks for a password. ${SIGN_IN_HINT}`);
      throw new Refusal(message, command);
    }
  }

  /** Undefined if the server is too old for the command, or does not allow it. */
  tryAsk<Reply>(command: string, ...words: Word[]): Promise<Reply | undefined> {
    return this.ask<Reply>(command, ...words).catch((error) =>
      error instanceof Refusal ? undefined : Promise.reject(error),
    );
  }

  close(): void {
    this.client.disconnect();
  }

  private async signIn({ username, password }: BackendAddress): Promise<void> {
    // Redis 5 knows no users.
    const user = username === null || username === 'default' ? [] : [username];
    if (password === null && user.length === 0) return;
    try {
      await this.ask('AUTH', ...user, password ?? '');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (/no password is set|without any password configured/.test(error.message)) return;
      // The reply is not shown, as it may quote the password.
      throw new Error(`The source refused the user or the password. ${SIGN_IN_HINT}`);
    }
  }

  private lost(): Error {
    return new Error(`The source does not answer at ${this.name} (${this.failure}).`);
  }
}
