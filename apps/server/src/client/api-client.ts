import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { ErrorCode } from '@ebbcache/commands';
import type { AdminToken } from '../admin-token';

interface Answer<Data> {
  data?: Partial<Data> | null;
  errors?: { message: string; path?: (string | number)[]; extensions?: { code?: ErrorCode } }[];
}

export interface SendOptions {
  /** Errors that are no failure. The fields that they hit are null. */
  expected?: ErrorCode[];
  timeoutMs?: number;
}

/** No GraphQL answer came. It may pass, as when the server restarts. */
export class NoAnswerError extends Error {}

export class NamespaceGoneError extends Error {}

const TIMEOUT_MS = 5000;

export const CREATE_NAMESPACE =
  'mutation ($name: String!, $config: NamespaceConfigInput) { createNamespace(name: $name, config: $config) { name } }';

/** How a command talks to a running server: over the public API, with failures worded for a terminal. */
export class ApiClient {
  constructor(
    readonly url: string,
    private readonly token: AdminToken,
  ) {}

  async send<Data>(query: string, variables: object, options: SendOptions = {}): Promise<Partial<Data>> {
    return (await this.exchange<Data>(JSON.stringify({ query, variables }), options)).data ?? {};
  }

  /** The whole answer to a request in JSON, with the errors that were expected. */
  async exchange<Data>(body: string, { expected = [], timeoutMs = TIMEOUT_MS }: SendOptions): Promise<Answer<Data>> {
    const answer = await this.post<Data>(body, timeoutMs);
    const error = answer.errors?.find(({ extensions }) => !expected.some((code) => code === extensions?.code));
    if (!error) return answer;
    if (error.extensions?.code === 'NAMESPACE_NOT_FOUND') throw new NamespaceGoneError(error.message);
    if (error.extensions?.code === 'UNAUTHENTICATED') {
      throw new Error(`The server at ${this.url} refused the admin token in ${this.token.file ?? 'EBB_ADMIN_TOKEN'}.`);
    }
    throw new Error(`The server at ${this.url} refused a request: ${error.message}`);
  }

  /** Not by `fetch`, which takes several times the CPU. */
  private async post<Data>(body: string, timeoutMs: number): Promise<Answer<Data>> {
    try {
      const request = (this.url.startsWith('https:') ? https : http).request(`${this.url}/graphql`, {
        method: 'POST',
        headers: { authorization: `Bearer ${this.token.value}`, 'content-type': 'application/json' },
        signal: AbortSignal.timeout(timeoutMs),
      });
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        request.on('response', resolve).on('error', reject).end(body);
      });
      const answer = (await json(response).catch(() => null)) as Answer<Data> | null;
      if (answer?.data || Array.isArray(answer?.errors)) return answer;
      throw new Error(`HTTP ${response.statusCode}, with no GraphQL in it`);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const reason = code === 'ABORT_ERR' ? `no answer in ${timeoutMs / 1000} s` : (code ?? message);
      throw new NoAnswerError(`No ebbcache server answers at ${this.url} (${reason}). Is "ebbcache serve" running?`);
    }
  }
}
