import { CacheError, tooLarge } from '@ebbcache/commands';
import { type Credential, HEAP_LIMIT_BYTES } from '@ebbcache/control';
import { Quota } from './quota';
import { Share } from './share';

const MIB = 1024 * 1024;
/** The rest is for the server itself, its caches, and the one request that is being parsed. */
const CALLERS_PART_OF_HEAP = 0.3;

/** What one credential, or a group of them, uses of the server. */
export interface Account {
  readonly share: Share;
  /** Bytes of large requests and replies, which are off the heap. */
  readonly transit: Quota;
  /** An estimate of the heap that its connections, parsed requests, subscriptions and leases take. */
  readonly heap: Quota;
  readonly waitingClaims: Quota;
}

/** An API key with all of its tokens, and those tokens without it. */
interface Family {
  readonly whole: Account;
  readonly tokens: Account;
}

type Limits = Record<Exclude<keyof Account, 'share'>, number>;

/** An API key has half of the whole, and three quarters with its tokens, so that it cannot shut the others out. */
export function accountLimits(heapLimitBytes: number): Record<'server' | 'family' | 'key' | 'token', Limits> {
  const heap = Math.floor((heapLimitBytes * CALLERS_PART_OF_HEAP) / MIB) * MIB;
  return {
    server: { transit: 256 * MIB, heap, waitingClaims: 50_000 },
    family: { transit: 192 * MIB, heap: heap * 0.75, waitingClaims: 20_000 },
    key: { transit: 128 * MIB, heap: heap / 2, waitingClaims: 10_000 },
    token: { transit: 80 * MIB, heap: Math.min(16 * MIB, heap / 4), waitingClaims: 1000 },
  };
}

/** One account for each credential. The tokens of one API key also share one, as they are cheap to mint. */
export class Accounts {
  readonly server: Account;
  /** Of all connections that have shown no credential. */
  readonly strangers: Account;
  private readonly limits: ReturnType<typeof accountLimits>;
  private readonly byCredential = new WeakMap<Credential, Account>();
  private readonly families = new WeakMap<Credential, Family>();

  constructor(heapLimitBytes = HEAP_LIMIT_BYTES) {
    this.limits = accountLimits(heapLimitBytes);
    this.server = openAccount('The server', this.limits.server, undefined, new Share());
    this.strangers = openAccount('Connections with no credential', this.limits.token, this.server, new Share());
  }

  of(credential: Credential): Account {
    let account = this.byCredential.get(credential);
    if (!account) {
      const { issuer } = credential.facts;
      const { whole, tokens } = this.familyOf(issuer ?? credential);
      account = issuer
        ? openAccount('This credential', this.limits.token, tokens, new Share(tokens.share))
        : openAccount('This credential', this.limits.key, whole, new Share());
      this.byCredential.set(credential, account);
    }
    return account;
  }

  private familyOf(key: Credential): Family {
    let family = this.families.get(key);
    if (!family) {
      const whole = openAccount('One API key with its tokens', this.limits.family, this.server, new Share());
      family = { whole, tokens: openAccount('The tokens of one API key', this.limits.key, whole, new Share()) };
      this.families.set(key, family);
    }
    return family;
  }
}

function openAccount(holder: string, limits: Limits, parent: Account | undefined, share: Share): Account {
  const ofMemory = (what: string) => (bytes: number, limitBytes: number) => {
    const rule = `${holder} may hold ${Math.round(limitBytes / MIB)} MiB of ${what}`;
    if (bytes > limitBytes) return tooLarge(`${rule}, and this alone takes more. Send or ask for less at once.`);
    return new CacheError('RATE_LIMITED', `${rule}, and has no room for more. Try again, or hold less.`, {
      retryAfterMs: 1000,
    });
  };
  return {
    share,
    transit: new Quota(limits.transit, parent?.transit, ofMemory('large requests and replies')),
    heap: new Quota(limits.heap, parent?.heap, ofMemory('connections, open requests, subscriptions and leases')),
    waitingClaims: new Quota(limits.waitingClaims, parent?.waitingClaims, (_count, limit) =>
      tooLarge(`${holder} may have at most ${limit} claims waiting.`),
    ),
  };
}
