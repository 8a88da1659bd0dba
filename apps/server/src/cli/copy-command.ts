import type { NamespaceSettings } from '@ebbcache/store';
import type { Command } from 'commander';
import type { ApiClient } from '../client/api-client';
import { CREATE_NAMESPACE } from '../client/namespace-settings';
import { withProgressBar } from '../progress';
import { clientCommand, findServer, type ServerOptions } from './find-server';

interface CopyOptions extends ServerOptions {
  backend?: string;
}

interface Source {
  backend: string | null;
  config: Partial<NamespaceSettings>;
  stats: { keys: number };
}

interface Page {
  copiedKeys: number;
  annotatedKeys: number;
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

/** The limit and the policy are left out: on a deployment that holds other data, they could evict it. */
const READ_SOURCE = `query ($name: String!) {
  namespace(name: $name) { backend config { defaultTtl ttlJitter maxEntrySize } stats { keys } }
}`;
const READ_TARGET = 'query ($name: String!) { namespace(name: $name) { backend } }';
const COPY = `mutation ($from: String!, $to: String!, $after: String) {
  copyKeys(from: $from, to: $to, after: $after) { copiedKeys annotatedKeys pageInfo { hasNextPage endCursor } }
}`;
const PAGE_TIMEOUT_MS = 5 * 60_000;

export function copyCommand(): Command {
  return clientCommand('copy')
    .description("copy an embedded namespace's keys, with their deadlines and costs, to a namespace on a backend")
    .argument('<from>', 'the embedded namespace')
    .argument('<to>', 'the namespace to fill')
    .option('--backend <name>', 'create <to> on this backend, if it is missing')
    .action(async (from: string, to: string, options: CopyOptions) => {
      const api = findServer(options);
      const source = (await api.send<{ namespace: Source }>(READ_SOURCE, { name: from })).namespace as Source;
      if (source.backend !== null) throw new Error(`"${from}" is on a backend already.`);
      await ensureTarget(api, to, options.backend, source);
      const total = { copiedKeys: 0, annotatedKeys: 0 };
      await withProgressBar(async (onProgress) => {
        let page: Page | undefined;
        do {
          const variables = { from, to, after: page?.pageInfo.endCursor };
          page = (await api.send<{ copyKeys: Page }>(COPY, variables, { timeoutMs: PAGE_TIMEOUT_MS })).copyKeys as Page;
          total.copiedKeys += page.copiedKeys;
          total.annotatedKeys += page.annotatedKeys;
          onProgress(Math.min(1, total.copiedKeys / Math.max(1, source.stats.keys)));
        } while (page.pageInfo.hasNextPage);
      });
      console.log(`Keys copied from "${from}" to "${to}": ${total.copiedKeys}.`);
      if (total.annotatedKeys > 0) console.log(`Copied without their tags or refreshAfter: ${total.annotatedKeys}.`);
    });
}

async function ensureTarget(api: ApiClient, name: string, backend: string | undefined, source: Source): Promise<void> {
  type Data = { namespace: Pick<Source, 'backend'> | null };
  const { namespace } = await api.send<Data>(READ_TARGET, { name }, { expected: ['NAMESPACE_NOT_FOUND'] });
  if (namespace && backend !== undefined && namespace.backend !== backend) {
    throw new Error(`The namespace "${name}" exists already, and is not on that backend.`);
  }
  if (namespace) return;
  if (backend === undefined) throw new Error(`There is no namespace "${name}". Name its --backend to have it created.`);
  await api.send(CREATE_NAMESPACE, { name, backend, config: source.config });
}
