import type { Credential } from '../credential.js';
import { EbbcacheError } from '../errors.js';
import type { Answer } from './answer.js';

/** Posts requests. It sends a write again only after a 401, which the server gives before it runs anything. */
export class Http {
  constructor(
    private readonly url: URL,
    private readonly credential: Credential,
  ) {}

  async post(body: string, isWrite: boolean, timeoutMs: number): Promise<Answer> {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    let mayRenew = this.credential.isRenewable;
    // A kept-alive connection can close just as it is reused.
    let mayResend = !isWrite;
    try {
      for (;;) {
        const token = await this.credential.current();
        try {
          const { status, answer } = await this.exchange(body, token, timeout.signal);
          if (status === 401) this.credential.discard(token);
          if (status !== 401 || !mayRenew) return answer;
          mayRenew = false;
        } catch (cause) {
          if (timeout.signal.aborted) throw timedOut(timeoutMs, isWrite);
          if (!mayResend) {
            const message = `No answer came from ${this.url.origin}: ${(cause as Error).message}`;
            throw new EbbcacheError('NETWORK_ERROR', message, { cause, mayHaveApplied: isWrite });
          }
          mayResend = false;
        }
      }
    } finally {
      clearTimeout(timer);
    }
  }

  private async exchange(body: string, token: string, signal: AbortSignal) {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(this.url, { method: 'POST', headers, body, signal });
    const { status } = response;
    const answer = (await response.json().catch(() => undefined)) as Answer | undefined;
    if (answer?.data || answer?.errors?.[0]?.extensions?.code) return { status, answer };
    throw new Error(`status ${status} came with no GraphQL result.`);
  }
}

export function timedOut(timeoutMs: number, mayHaveApplied: boolean): EbbcacheError {
  return new EbbcacheError('TIMEOUT', `No answer came within ${timeoutMs} ms.`, { mayHaveApplied });
}
