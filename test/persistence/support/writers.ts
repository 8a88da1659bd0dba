import { isDeepStrictEqual } from 'node:util';
import type { Random } from '@ebbcache/engine';
import { expect } from 'vitest';
import type { TestServer } from '../../support/server';
import { type Contents, listKeys, readContents } from './contents';
import { clientOf } from './namespace-client';
import { RandomWrites } from './random-writes';

/** Has keys of its own and one write in flight, so it knows what a restart may bring back. */
export interface Writer {
  write(server: TestServer): Promise<void>;
  /** After a restart. */
  verify(server: TestServer): Promise<void>;
}

/** Its keys must be as the last answer left them, or as the write in flight would. */
export class ModelWriter implements Writer {
  private readonly writes: RandomWrites;
  private answered: Contents = {};
  private inFlight: Contents = {};

  /** With an empty prefix it owns the namespace, and flushes it too. */
  constructor(
    random: Random,
    private readonly namespace: string,
    private readonly prefix: string,
  ) {
    this.writes = new RandomWrites(random, prefix, prefix === '');
  }

  async write(server: TestServer): Promise<void> {
    const client = clientOf(server, this.namespace);
    const { field, args, outcome, expiringKey } = this.writes.next(this.answered);
    this.inFlight = outcome;
    await client.write(field, args);
    this.answered = outcome;
    while (expiringKey && (await client.read('exists', { key: expiringKey })));
  }

  async verify(server: TestServer): Promise<void> {
    const found = await readContents(clientOf(server, this.namespace), `${this.prefix}*`);
    if (!isDeepStrictEqual(found, this.inFlight)) expect(found).toEqual(this.answered);
    this.answered = this.inFlight = found;
  }
}

/** Writes new keys of one size to a full namespace, so that each evicts one other, and notes which are left. */
export class EvictingWriter implements Writer {
  evictedCount = 0;
  private writtenCount = 0;
  private seen: string[] = [];
  private isLastWriteAnswered = true;

  constructor(private readonly namespace: string) {}

  async write(server: TestServer): Promise<void> {
    this.writtenCount++;
    this.isLastWriteAnswered = false;
    await clientOf(server, this.namespace).write('set', { key: this.lastKey, value: 'v'.repeat(1000) });
    this.isLastWriteAnswered = true;
    const left = await this.keysIn(server);
    this.evictedCount += this.seen.length + 1 - left.length;
    this.seen = left;
  }

  async verify(server: TestServer): Promise<void> {
    const found = await this.keysIn(server);
    const revived = found.filter((key) => !this.seen.includes(key) && key !== this.lastKey);
    const gone = this.seen.filter((key) => !found.includes(key));
    const hasUnseenWrite = found.includes(this.lastKey) && !this.seen.includes(this.lastKey);
    expect(revived).toEqual([]);
    expect(gone.length).toBeLessThanOrEqual(hasUnseenWrite ? 1 : 0);
    if (this.isLastWriteAnswered) expect(found).toContain(this.lastKey);
    // A revived key would be evicted again while loading, in the place of another.
    expect(await clientOf(server, this.namespace).read('stats', {}, '{ evictedKeys }')).toEqual({ evictedKeys: 0 });
    this.seen = found;
  }

  private get lastKey(): string {
    return String(this.writtenCount).padStart(8, '0');
  }

  private async keysIn(server: TestServer): Promise<string[]> {
    return (await listKeys(clientOf(server, this.namespace))).map(({ key }) => key);
  }
}
