import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import pg from 'pg';
import { reasonOf } from './failure';
import { encryptionsOf, TLS_OPTIONS } from './postgres-tls';
import { optionOf } from './postgres-url';

const DEFAULT_CONNECT_TIMEOUT_MS = 2000;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** Where libpq looks if the URL names no host: as Linux distributions build it, and as PostgreSQL does. */
const SOCKET_DIRECTORIES = ['/var/run/postgresql', '/tmp'];
/** The classes of SQLSTATE for a refused connection or sign-in. Any other answer would be the same by another route. */
const REFUSED = /^(08|28)/;
const TIMED_OUT = 'timeout expired';
const HAS_NO_TLS = 'The server does not support SSL connections';

/** Connects as libpq would. Where the URL allows several routes, such as TLS and plain, pg can try only one. */
export class PostgresDialer {
  private readonly routes: pg.ClientConfig[];
  private lastGoodRoute: pg.ClientConfig;
  private isSearching = false;

  constructor(url: URL, warn: (message: string) => void) {
    // pg knows only $USER, which a service often lacks.
    pg.defaults.user ??= accountName();
    const connectionTimeoutMillis = connectTimeoutMsOf(url, warn);
    this.routes = routesOf(url, warn).map((route) => ({ ...route, connectionTimeoutMillis }));
    this.lastGoodRoute = this.routes[0];
  }

  /** An error of the session also fails the query that it interrupts. */
  async connect(config: pg.ClientConfig): Promise<pg.Client> {
    const reasons = new Set<string>();
    for (const route of this.routes) {
      const session = new pg.Client({ ...config, ...route }).on('error', () => undefined);
      try {
        await session.connect();
        this.lastGoodRoute = route;
        return session;
      } catch (error) {
        void session.end();
        reasons.add(reasonOf(error));
        if (!mayDifferByRoute(error)) break;
      }
    }
    if (reasons.size > 1) reasons.delete(HAS_NO_TLS);
    throw new Error([...reasons].join('; '));
  }

  /** A pool tries once, so it takes the route that worked last. If that fails, the routes are tried for the next time. */
  poolConfig(config: pg.PoolConfig): pg.PoolConfig {
    const dialer = this;
    class Client extends pg.Client {
      constructor() {
        super({ ...config, ...dialer.lastGoodRoute });
        const findRoute = () => void dialer.findRoute(config);
        this.once('end', findRoute).once('connect', () => this.off('end', findRoute));
      }
    }
    return { ...config, connectionTimeoutMillis: this.routes[0].connectionTimeoutMillis, Client };
  }

  private async findRoute(config: pg.ClientConfig): Promise<void> {
    if (this.routes.length === 1 || this.isSearching) return;
    this.isSearching = true;
    const session = await this.connect(config).catch(() => undefined);
    this.isSearching = false;
    await session?.end();
  }
}

function routesOf(url: URL, warn: (message: string) => void): pg.ClientConfig[] {
  const bare = new URL(url);
  for (const name of TLS_OPTIONS) bare.searchParams.delete(name);
  const connectionString = bare.href;
  const { host, port } = new pg.Client({ connectionString, ssl: true });
  if (host.startsWith('/')) return [{ connectionString, ssl: false }];
  const routes = encryptionsOf(url, warn).map((ssl) => ({ connectionString, ssl }));
  if (url.hostname || optionOf(url, 'host') || process.env.PGHOST) return routes;
  // With no host, pg goes to localhost and libpq to a socket. A URL may be written for either.
  const directory = SOCKET_DIRECTORIES.find((each) => existsSync(`${each}/.s.PGSQL.${port}`));
  if (!directory) return routes;
  bare.searchParams.set('host', directory);
  return [...routes, { connectionString: bare.href, ssl: false }];
}

/** 0 is no limit. */
function connectTimeoutMsOf(url: URL, warn: (message: string) => void): number {
  const seconds = Number(optionOf(url, 'connect_timeout') ?? DEFAULT_CONNECT_TIMEOUT_MS / 1000);
  if (seconds <= 0) return 0;
  if (seconds > 0) return Math.min(MAX_TIMER_MS, Math.max(DEFAULT_CONNECT_TIMEOUT_MS, seconds * 1000));
  warn('connect_timeout is not a number of seconds, so it is ignored.');
  return DEFAULT_CONNECT_TIMEOUT_MS;
}

function mayDifferByRoute(error: unknown): boolean {
  return error instanceof pg.DatabaseError ? REFUSED.test(error.code ?? '') : reasonOf(error) !== TIMED_OUT;
}

function accountName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return undefined;
  }
}
