import { DEFAULT_NAMESPACE, type Namespace, type Namespaces } from '@ebbcache/control';
import type { Runtime, Store } from '@ebbcache/store';
import { ReplyBudget } from './limits/reply-budget';

/** What every request works with. */
export interface Services {
  namespaces: Namespaces;
  runtime: Runtime;
}

/** One operation's context, the same on every transport. A transport makes one only for an accepted credential. */
export interface Context {
  services: Services;
  budget: ReplyBudget;
}

export function createContext(services: Services): Context {
  return { services, budget: new ReplyBudget() };
}

export interface NamespaceArgument {
  namespace?: string | null;
}

export function namespaceOf({ services }: Context, { namespace }: NamespaceArgument): Namespace {
  return services.namespaces.get(namespace ?? DEFAULT_NAMESPACE);
}

export function storeOf(context: Context, args: NamespaceArgument): Store {
  return namespaceOf(context, args).store;
}
