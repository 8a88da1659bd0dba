import { detached, type Prefixes } from '@ebbcache/commands';

const GENERATION_BYTES = 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 100;

/** By tag, the turn of its latest invalidation under each prefix. */
type Generation = Map<string, { prefix: string; turn: number }[]>;

/**
 * The tags that were invalidated lately, for the leases that were live then. It holds two generations and forgets the
 * older whole. Where it has forgotten it answers yes, so a refill may be lost but never lands wrongly.
 */
export class InvalidatedTags {
  private current: Generation = new Map();
  private previous: Generation = new Map();
  private currentBytes = 0;
  private previousLastTurn = 0;
  private forgottenTurn = 0;

  record(tag: string, prefixes: Prefixes, turn: number): void {
    if (this.currentBytes > GENERATION_BYTES) this.startGeneration(turn);
    let entries = this.current.get(tag);
    if (!entries) {
      entries = [];
      this.current.set(detached(tag), entries);
    }
    for (const prefix of prefixes) {
      const known = entries.find((entry) => entry.prefix === prefix);
      if (known) known.turn = turn;
      else {
        entries.push({ prefix, turn });
        this.currentBytes += ENTRY_OVERHEAD_BYTES + tag.length + prefix.length;
      }
    }
  }

  /** Whether an invalidation after the turn would have removed the key, had it had these tags. */
  reachedSince(turn: number, key: string, tags: readonly string[]): boolean {
    const reaches = (generation: Generation, tag: string): boolean =>
      generation.get(tag)?.some((entry) => entry.turn > turn && key.startsWith(entry.prefix)) ?? false;
    return tags.some((tag) => turn < this.forgottenTurn || reaches(this.current, tag) || reaches(this.previous, tag));
  }

  private startGeneration(turn: number): void {
    this.forgottenTurn = this.previousLastTurn;
    this.previousLastTurn = turn;
    this.previous = this.current;
    this.current = new Map();
    this.currentBytes = 0;
  }
}
