import { CacheError, type Prefixes } from '@ebbcache/commands';
import {
  type Credential,
  type Credentials,
  DEFAULT_NAMESPACE,
  type Ending,
  type Insights,
  type Lifetime,
  type Namespace,
  type Namespaces,
} from '@ebbcache/control';
import type { MemoryAccount, Runtime, Serial, Store } from '@ebbcache/store';
import { Pace } from './limits/pace';
import { ReplyBudget } from './limits/reply-budget';
import type { Transit } from './limits/transit';

/** What every request works with. */
export interface Services {
  namespaces: Namespaces;
  credentials: Credentials;
  insights: Insights;
  runtime: Runtime;
  transit: Transit;
  process: { version: string; ceiling: MemoryAccount; rssBytes(): number };
  /** Ends when the server begins to stop. */
  serving: Ending;
}

/** One operation's context, the same on every transport. A transport makes one only for an accepted credential. */
export interface Context {
  services: Services;
  credential: Credential;
  /** Over once nobody can receive the answer. */
  connection: Lifetime;
  budget: ReplyBudget;
  pace: Pace;
  /** What its claims have spent waiting so far. */
  waitedMs: number;
  /** On the monotonic clock. */
  startedAtMs: number;
  insightFields: number;
  historyReads: Serial | undefined;
}

export function createContext(services: Services, credential: Credential, connection: Lifetime): Context {
  const startedAtMs = services.runtime.monotonicMs();
  return {
    services,
    credential,
    connection,
    budget: new ReplyBudget(services.transit, connection),
    waitedMs: 0,
    pace: new Pace(services.runtime, startedAtMs),
    startedAtMs,
    insightFields: 0,
    historyReads: undefined,
  };
}

export interface NamespaceArgument {
  namespace?: string | null;
}

/** To a credential for some namespaces, one that does not exist looks like one that is not its own. */
export function namespaceOf({ services, credential }: Context, { namespace: name }: NamespaceArgument): Namespace {
  const { namespaces } = services;
  const ids = credential.namespaceIds;
  if (ids === null) return namespaces.get(name ?? DEFAULT_NAMESPACE);
  const isImplied = name == null && ids.length === 1;
  const found = isImplied ? namespaces.findById(ids[0]) : namespaces.find(name ?? DEFAULT_NAMESPACE);
  if (found && credential.prefixes(found.id, 'READ').length > 0) return found;
  throw new CacheError(
    'FORBIDDEN',
    isImplied
      ? "This credential's namespace has been deleted."
      : `This credential has no access to a namespace ${JSON.stringify((name ?? DEFAULT_NAMESPACE).slice(0, 80))}.`,
  );
}

export function storeOf(context: Context, args: NamespaceArgument): Store {
  return namespaceOf(context, args).store;
}

export function readablePrefixes(context: Context, args: NamespaceArgument): Prefixes {
  return context.credential.prefixes(namespaceOf(context, args).id, 'READ');
}

export function visibleNamespaces({ services, credential }: Context): Namespace[] {
  return services.namespaces.list().filter(({ id }) => credential.prefixes(id, 'READ').length > 0);
}
