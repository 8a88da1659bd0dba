import { INTERNAL_CALLER } from '@ebbcache/commands';
import type { Context } from '../context';
import { readHeader } from '../tags/checked-values';
import { asNothing } from '../transport/call';

/** About 2,000 stamps of short keys. */
const CHARACTERS_PER_POLL = 2 * 1024 * 1024;
const KEYS_PER_POLL = 250;

/**
 * Nothing tells a live reader of a tag that is evicted, so the watched values with tags are checked in turn. One that
 * has lost a stamp is removed, which the reader then hears of.
 */
export class StampPoll {
  /** By key, what checking it costs. The next to be checked comes first. */
  private readonly charactersByKey = new Map<string, number>();

  constructor(private readonly context: () => Context) {}

  /** A cost of 0 ends the key's checks. */
  set(key: string, characters: number): void {
    if (characters > 0) this.charactersByKey.set(key, characters);
    else this.charactersByKey.delete(key);
  }

  /** Never rejects. After a failure, the key's next turn finds what changed. */
  async poll(): Promise<void> {
    const due: [string, number][] = [];
    let characters = 0;
    for (const entry of this.charactersByKey) {
      characters += entry[1];
      if (due.push(entry) === KEYS_PER_POLL || characters >= CHARACTERS_PER_POLL) break;
    }
    for (const [key, cost] of due) {
      this.charactersByKey.delete(key);
      this.charactersByKey.set(key, cost);
    }
    await Promise.all(due.map(([key]) => readHeader(this.context(), key, INTERNAL_CALLER).catch(asNothing)));
  }
}
