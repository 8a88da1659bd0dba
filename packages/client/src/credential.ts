import { EbbcacheError } from './errors.js';
import { within } from './timing.js';
import type { ClientOptions } from './types.js';

/** Holds one token for all requests. The server says when it has ended, as a browser's clock may be far out. */
export class Credential {
  private token: string | undefined;
  private fetching: Promise<string> | undefined;

  constructor(
    private readonly source: ClientOptions['token'],
    private readonly timeoutMs: number,
  ) {}

  get isRenewable(): boolean {
    return typeof this.source === 'function';
  }

  async current(): Promise<string> {
    if (this.token) return this.token;
    this.fetching ??= this.fetch().finally(() => {
      this.fetching = undefined;
    });
    return this.fetching;
  }

  /** It names the token, so that many refusals of one token renew it once. */
  discard(token: string): void {
    if (this.token === token) this.token = undefined;
  }

  private async fetch(): Promise<string> {
    const { source } = this;
    let token: unknown;
    try {
      token = typeof source === 'function' ? await within(this.timeoutMs, Promise.resolve(source())) : source;
    } catch (cause) {
      throw new EbbcacheError('UNAUTHENTICATED', 'The token function failed.', { cause });
    }
    // `fetch` would refuse such a header with an error that quotes it.
    if (typeof token !== 'string' || !/^[ -~]+$/.test(token.trim())) {
      throw new EbbcacheError('UNAUTHENTICATED', `No token, as one line of ASCII, came within ${this.timeoutMs} ms.`);
    }
    this.token = token.trim();
    return this.token;
  }
}
