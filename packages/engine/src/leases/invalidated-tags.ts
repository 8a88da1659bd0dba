import { detached, type Prefixes } from '@ebbcache/commands';

const GENERATION_BYTES = 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 100;

/** By tag, the sequence number of its latest invalidation under each prefix. */
type Generation = Map<string, { prefix: string; sequence: number }[]>;

/**
 * The tags that were invalidated lately, for the leases that were live then. It holds two generations and forgets the
 * older whole. Where it has forgotten it answers yes, so a refill may be lost but never lands wrongly.
 */
export class InvalidatedTags {
  private current: Generation = new Map();
  private previous: Generation = new Map();
  private currentBytes = 0;
  private previousLastSequence = 0;
  private forgottenSequence = 0;

  record(tag: string, prefixes: Prefixes, sequence: number): void {
    if (this.currentBytes > GENERATION_BYTES) this.startGeneration(sequence);
    let entries = this.current.get(tag);
    if (!entries) {
      entries = [];
      this.current.set(detached(tag), entries);
    }
    for (const prefix of prefixes) {
      const known = entries.find((entry) => entry.prefix === prefix);
      if (known) known.sequence = sequence;
      else {
        entries.push({ prefix, sequence });
        this.currentBytes += ENTRY_OVERHEAD_BYTES + tag.length + prefix.length;
      }
    }
  }

  /** Whether an invalidation after this sequence number would have removed the key, had it had these tags. */
  reachedSince(sequence: number, key: string, tags: readonly string[]): boolean {
    const reaches = (generation: Generation, tag: string): boolean =>
      generation.get(tag)?.some((entry) => entry.sequence > sequence && key.startsWith(entry.prefix)) ?? false;
    return tags.some(
      (tag) => sequence < this.forgottenSequence || reaches(this.current, tag) || reaches(this.previous, tag),
    );
  }

  private startGeneration(sequence: number): void {
    this.forgottenSequence = this.previousLastSequence;
    this.previousLastSequence = sequence;
    this.previous = this.current;
    this.current = new Map();
    this.currentBytes = 0;
  }
}
