import { AS_BYTES, withBytes } from './commands/bytes.js';
import { type CallForm, fitted, formOf } from './commands/call-form.js';
import { createCommands } from './commands/commands.js';
import { ENTRY, listOf } from './commands/steps.js';
import { Credential } from './credential.js';
import { liveEntryOf } from './live/entries.js';
import { Subscriptions } from './live/subscriptions.js';
import { Claims } from './refills/claims.js';
import { Refills } from './refills/refills.js';
import { createReporter } from './report.js';
import { Http } from './requests/http.js';
import { Requests } from './requests/requests.js';
import { Scheduler } from './requests/scheduler.js';
import type { Client, ClientOptions, Entry, KeyEventBatch } from './types.js';

const DEFAULT_TIMEOUT_MS = 5000;
/** A day. Timers overflow, and fire at once, at 25. */
const MAX_TIMEOUT_MS = 86_400_000;
const EVENTS = '{events{kind key at}cursor gap}';
const STATS =
  '{namespace at since keys keysWithTtl usedMemory maxmemory unreclaimedMemory reservedMemory fragmentationRatio ' +
  'hits misses hitRate expiredKeys evictedKeys rejectedWrites expiredPerSecond evictedPerSecond opsPerSecond}';

const CLAIM = formOf('claim', 1);
const CLAIM_BYTES = formOf('claimBytes', 1);
const GET_OR_SET: CallForm = { method: 'getOrSet', positional: ['key', 'compute'], options: ['ttl', '…'] };
const CREATE_TOKEN: CallForm = { method: 'createToken', positional: ['grants'], options: ['ttl'] };

/** What differs between Node and a browser. */
interface Platform {
  webSocketImpl?: unknown;
  /** Each holds a connection. Claims beyond this poll. */
  maxWaitingClaims: number;
}

export function assembleClient(options: ClientOptions, { webSocketImpl, maxWaitingClaims }: Platform): Client {
  const { namespace, token, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const url = new URL(options.url, (globalThis as { location?: { href: string } }).location?.href);
  if (!/^https?:$/.test(url.protocol)) throw new TypeError('url must begin with http:// or https://.');
  if (!token) throw new TypeError('token is missing.');
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)) {
    throw new RangeError(`timeoutMs must be above 0 and at most ${MAX_TIMEOUT_MS}.`);
  }
  url.hash = '';

  const report = createReporter(options.onError);
  const credential = new Credential(token, timeoutMs);
  const requests = new Requests(new Scheduler(new Http(url, credential), timeoutMs), namespace);
  const commands = createCommands(requests);
  const claims = new Claims(requests, maxWaitingClaims);
  const refills = new Refills(claims, commands, report);
  const socketUrl = url.href.replace('http', 'ws');
  const subscriptions = new Subscriptions({ url: socketUrl, timeoutMs, webSocketImpl }, credential, report);

  return {
    ...commands,
    claim: async (...args) => claims.claim(...fitted(CLAIM, args)),
    async claimBytes(...args) {
      const [key, terms] = fitted(CLAIM_BYTES, args);
      return withBytes(await claims.claim(key, { ...terms, ...AS_BYTES }));
    },
    getOrSet: async (...args) => refills.getOrSet(...fitted(GET_OR_SET, args)),
    stats: () => requests.query(requests.field('stats', '', {}, STATS)),
    watch(listener, { onError, after, ...filter } = {}) {
      let cursor = after;
      const onBatch = (batch: KeyEventBatch) => {
        cursor = batch.cursor;
        return listener(batch);
      };
      const nextField = () => requests.command('keyEvents', { ...filter, after: cursor }, EVENTS);
      return subscriptions.follow(nextField, onBatch, onError);
    },
    watchEntries(given, listener, { onError } = {}) {
      // As bytes, so that a value that is not text fails nothing.
      const args = { keys: [...listOf(given)], ...AS_BYTES };
      const onEntries = (entries: Entry[]) => listener(entries.map(liveEntryOf));
      return subscriptions.follow(() => requests.command('entries', args, ENTRY), onEntries, onError);
    },
    watchStats: (listener, { onError, ...args } = {}) =>
      subscriptions.follow(() => requests.field('stats', 'intervalMs:Int', args, STATS), listener, onError),
    async createToken(...args) {
      const [grants, terms] = fitted(CREATE_TOKEN, args);
      const placed = grants.map((grant) => ({
        ...grant,
        namespace: grant.namespace ?? namespace,
        // JSON would drop an undefined one, and leave a grant of every key.
        ...('stats' in grant && { stats: grant.stats ?? false }),
      }));
      return requests.administer(
        'createToken',
        'grants:[GrantInput!] ttl:Int',
        { ...terms, grants: placed },
        '{token expiresAt}',
      );
    },
  };
}
