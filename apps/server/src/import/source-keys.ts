import { isUtf8 } from 'node:buffer';
import { MAX_KEY_BYTES } from '@ebbcache/commands';
import type { SourceNode } from './source-node';
import { KeyLeft } from './tally';

const LENGTH_COMMANDS = { string: 'STRLEN', hash: 'HLEN', list: 'LLEN', set: 'SCARD', zset: 'ZCARD' } as const;
const LAST_DEADLINE_MS = Date.UTC(10_000, 0) - 1;
/** Where the source does not tell a container's size. */
const ASSUMED_MEMBER_BYTES = 4096;
const NO_DEADLINE = -1;
const NO_KEY = -2;

export type SourceType = keyof typeof LENGTH_COMMANDS;

export interface SourceKey {
  readonly node: SourceNode;
  readonly key: string;
  readonly type: SourceType;
  /** For a container, an estimate. */
  readonly bytes: number;
  /** A string's bytes, or a container's members. */
  readonly length: number;
}

/** Learns enough of a key to read it within bounds. Undefined if it has gone. */
export async function measureKey(node: SourceNode, name: Buffer): Promise<SourceKey | undefined> {
  if (!isUtf8(name)) throw new KeyLeft('binaryKey');
  if (name.length > MAX_KEY_BYTES) throw new KeyLeft('longKey');
  const key = name.toString();
  const named = String(await node.ask('TYPE', key));
  if (named === 'none') return undefined;
  if (!Object.hasOwn(LENGTH_COMMANDS, named)) throw new KeyLeft(named === 'stream' ? 'stream' : 'moduleType');
  const type = named as SourceType;
  const [length, usage] = await Promise.all([
    lengthOf({ node, key, type }),
    type === 'string' ? undefined : node.tryAsk<number | null>('MEMORY', 'USAGE', key),
  ]);
  return { node, key, type, length, bytes: type === 'string' ? length : (usage ?? length * ASSUMED_MEMBER_BYTES) };
}

export function lengthOf({ node, key, type }: Pick<SourceKey, 'node' | 'key' | 'type'>): Promise<number> {
  return node.ask(LENGTH_COMMANDS[type], key);
}

/** Gives a key's deadline in milliseconds since 1970: null if it has none, and undefined if the key has gone. */
export type ReadDeadline = (key: string) => Promise<number | null | undefined>;

/** The best way that the server allows. */
export async function deadlineReaderOf(node: SourceNode): Promise<ReadDeadline> {
  const time = await node.tryAsk('TIME');
  // PEXPIRETIME came with Redis 7.
  let isExact = true;

  async function nowMs(): Promise<number> {
    if (!time) return Date.now();
    const [seconds, microseconds] = await node.ask<Buffer[]>('TIME');
    return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
  }

  async function read(key: string): Promise<number> {
    const exactMs = isExact ? await node.tryAsk<number>('PEXPIRETIME', key) : undefined;
    if (exactMs !== undefined) return exactMs;
    // The time comes first, so that a delay between the two can only make a deadline early.
    const [fromMs, leftMs] = await Promise.all([nowMs(), node.ask<number>('PTTL', key)]);
    isExact = false;
    return leftMs < 0 ? leftMs : fromMs + leftMs;
  }

  return async (key) => {
    const deadlineMs = await read(key);
    if (deadlineMs > LAST_DEADLINE_MS) throw new KeyLeft('farDeadline');
    if (deadlineMs === NO_KEY) return undefined;
    return deadlineMs === NO_DEADLINE ? null : deadlineMs;
  };
}
