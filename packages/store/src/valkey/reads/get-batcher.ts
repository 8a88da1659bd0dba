import type { Caller, Text } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ } from '../lua';
import { openValue } from '../tags/checked-values';
import { type Allowance, asList, type Reply, Script } from '../transport/call';
import type { Connection } from '../transport/connection';
import type { Route } from '../transport/router';
import { BoundedReader, MIN_SHARE_BYTES } from './bounded-reader';

const MAX_KEYS = 64;
const MAX_BATCH_BYTES = 64 * 1024;
/** Further ones go alone, and so count against the connection's own bound. */
const MAX_UNANSWERED_GETS = 4096;

/**
 * A string's value, false if it is missing, or its length if that is over `room`, which counts nothing. A hit is one call,
 * and copies no more than fits.
 */
const GET_WITHIN = `
local function getWithin(key, room)
  local value = redis.pcall('GETRANGE', key, 0, room)
  if value == '' then
    local isThere = redis.call('EXISTS', key) == 1
    uncount(isThere)
    return isThere and value
  end
  if type(value) ~= 'string' or #value <= room then return value end
  uncount(true)
  uncount(true)
  return redis.call('STRLEN', key)
end`;

const GET = new Script(`${BOUNDED_READ}${GET_WITHIN}
return getWithin(KEYS[1], allowance)`);

/** Gives each key's value or nil. For one that does not fit or is no string, it gives a number, and counts nothing. */
const GET_EACH = new Script(`${BOUNDED_READ}${GET_WITHIN}
local values, room = {}, allowance
for index, key in ipairs(KEYS) do
  local value = getWithin(key, room)
  if type(value) == 'string' then
    room = room - #value
  elseif type(value) == 'table' then
    uncount(true)
    value = 0
  end
  values[index] = value
end
return values`);

interface Get {
  readonly key: string;
  readonly caller: Caller;
  resolve(value: Text | null | Promise<Text | null>): void;
  reject(error: unknown): void;
}

/**
 * Starting a script costs a backend several times what a GET does. So `get`s that follow each other on a connection,
 * within one iteration of the event loop, share one. A Cluster does not allow that across slots.
 */
export class GetBatcher {
  private readonly openBatches = new Map<Connection, Get[]>();
  private unansweredCount = 0;

  get(context: Context, key: string, caller: Caller): Promise<Text | null> {
    const { deployment, router, valueSizes } = context;
    const maxKeys = Math.min(MAX_KEYS, Math.floor(MAX_BATCH_BYTES / valueSizes.guessBytes));
    const canShare = !deployment.isCluster && maxKeys > 1 && caller.reply.roomBytes >= MAX_BATCH_BYTES;
    const route = canShare && this.unansweredCount < MAX_UNANSWERED_GETS ? router.toReader(key) : undefined;
    const connection = route?.node?.connection;
    if (!route || !connection) return getAlone(context, key, caller);
    const known = this.openBatches.get(connection);
    const batch = known && known.length < maxKeys ? known : this.open(context, route, connection);
    this.unansweredCount++;
    return new Promise((resolve, reject) => batch.push({ key, caller, resolve, reject }));
  }

  private open(context: Context, route: Route, connection: Connection): Get[] {
    const batch: Get[] = [];
    connection.sendLater(() => {
      this.openBatches.delete(connection);
      void this.send(context, route, batch);
    });
    this.openBatches.set(connection, batch);
    return batch;
  }

  private async send(context: Context, route: Route, batch: readonly Get[]): Promise<void> {
    const wantedBytes = Math.min(MAX_BATCH_BYTES, batch.length * context.valueSizes.guessBytes);
    const allowance: Allowance = {
      isHeavy: false,
      bytesGiven: (shareBytes) => Math.min(wantedBytes, Math.max(shareBytes, batch.length * MIN_SHARE_BYTES)),
    };
    try {
      const keys = batch.map(({ key }) => key);
      const replies = await context.router.call(route, [GET_EACH, keys.length, ...keys], asList, allowance);
      for (const [index, get] of batch.entries()) answer(context, get, replies[index]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    } finally {
      this.unansweredCount -= batch.length;
    }
  }
}

function answer(context: Context, { key, caller, resolve, reject }: Get, reply: Reply): void {
  try {
    if (Buffer.isBuffer(reply)) caller.reply.reserve(reply.length);
    resolve(typeof reply === 'number' ? getAlone(context, key, caller, reply) : openValue(context, key, reply));
  } catch (error) {
    reject(error);
  }
}

export function getAlone(context: Context, key: string, caller: Caller, knownBytes?: number): Promise<Text | null> {
  const { router, valueSizes } = context;
  const reader = new BoundedReader(router, router.toReader(key), caller);
  return reader.read([GET, 1, key], valueSizes.offerFor(1), (reply) => openValue(context, key, reply), knownBytes);
}
