import type { Credential, Lifetime, Namespace } from '@ebbcache/control';
import { findNamespace, Request } from '@ebbcache/dispatch';
import type { Services } from './services';

/** One operation's context, the same on every transport. A transport makes one only for an accepted credential. */
export class Context extends Request {
  /** On the monotonic clock. */
  readonly startedAtMs: number;
  insightFields = 0;

  constructor(
    readonly services: Services,
    credential: Credential,
    connection: Lifetime,
  ) {
    super(credential, services.accounts.of(credential), connection);
    this.startedAtMs = services.runtime.monotonicMs();
  }
}

export interface NamespaceArgument {
  namespace?: string | null;
}

export function namespaceOf({ services, credential }: Context, { namespace }: NamespaceArgument): Namespace {
  return findNamespace(services.namespaces, credential, namespace);
}

export function visibleNamespaces({ services, credential }: Context): Namespace[] {
  return services.namespaces.list().filter(({ id }) => credential.sees(id));
}
