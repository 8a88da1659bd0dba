import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { ErrorCode, SettingsPatch } from '@ebbcache/store';
import type { AdminToken } from '../admin-token';

export interface Fill {
  key: string;
  value: string;
  /** Seconds. */
  ttl: number;
}

interface Answer<Data> {
  data?: Partial<Data> | null;
  errors?: { message: string; extensions?: { code?: ErrorCode } }[];
}

/** No GraphQL answer came. It may pass, as when the server restarts. */
export class NoAnswerError extends Error {}

export class NamespaceGoneError extends Error {}

const TIMEOUT_MS = 5000;
const CREATE =
  'mutation ($name: String!, $config: NamespaceConfigInput) { createNamespace(name: $name, config: $config) { name } }';
const READ = 'query ($namespace: String, $keys: [String!]!) { getMany(namespace: $namespace, keys: $keys) }';
const WRITE =
  'mutation ($namespace: String, $entries: [EntryInput!]!) { setMany(namespace: $namespace, entries: $entries) }';

/** The three operations that the demo needs, over the public API. */
export class DemoClient {
  constructor(
    readonly url: string,
    private readonly token: AdminToken,
  ) {}

  /** Leaves an existing namespace as it is, since someone may have tuned it. */
  async ensureNamespace(name: string, config: SettingsPatch): Promise<void> {
    await this.send(CREATE, { name, config }, ['NAMESPACE_EXISTS']);
  }

  async findMissing(namespace: string, keys: string[]): Promise<string[]> {
    const { getMany } = await this.send<{ getMany: (string | null)[] }>(READ, { namespace, keys }, []);
    return keys.filter((_, index) => getMany?.[index] == null);
  }

  /** How many of the entries were stored. The namespace's settings may refuse the rest. */
  async fill(namespace: string, entries: Fill[]): Promise<number> {
    const refusals: ErrorCode[] = ['OUT_OF_MEMORY', 'TOO_LARGE'];
    const { setMany } = await this.send<{ setMany: (boolean | null)[] }>(WRITE, { namespace, entries }, refusals);
    return setMany?.filter(Boolean).length ?? 0;
  }

  private async send<Data>(query: string, variables: object, expected: ErrorCode[]): Promise<Partial<Data>> {
    const { data, errors = [] } = await this.post<Data>(JSON.stringify({ query, variables }));
    const error = errors.find(({ extensions }) => !expected.some((code) => code === extensions?.code));
    if (!error) return data ?? {};
    if (error.extensions?.code === 'NAMESPACE_NOT_FOUND') throw new NamespaceGoneError(error.message);
    if (error.extensions?.code === 'UNAUTHENTICATED') {
      throw new Error(`The server at ${this.url} refused the admin token in ${this.token.file ?? 'EBB_ADMIN_TOKEN'}.`);
    }
    throw new Error(`The server at ${this.url} refused a request: ${error.message}`);
  }

  /** Not by `fetch`, which takes several times the CPU. */
  private async post<Data>(body: string): Promise<Answer<Data>> {
    try {
      const request = (this.url.startsWith('https:') ? https : http).request(`${this.url}/graphql`, {
        method: 'POST',
        headers: { authorization: `Bearer ${this.token.value}`, 'content-type': 'application/json' },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        request.on('response', resolve).on('error', reject).end(body);
      });
      const answer = (await json(response).catch(() => null)) as Answer<Data> | null;
      if (answer?.data || Array.isArray(answer?.errors)) return answer;
      throw new Error(`HTTP ${response.statusCode}, with no GraphQL in it`);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const reason = code === 'ABORT_ERR' ? `no answer in ${TIMEOUT_MS / 1000} s` : (code ?? message);
      throw new NoAnswerError(`No ebbcache server answers at ${this.url} (${reason}). Is "ebbcache serve" running?`);
    }
  }
}
