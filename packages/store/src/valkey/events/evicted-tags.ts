const MAX_TAGS = 10_000;
const MAX_CHARACTERS = 1024 * 1024;

/**
 * The tags whose index the backend evicted. Their values went with no event, so a reader may still hold one, and would
 * hear nothing when the tag is invalidated. That must be a gap, after which readers hold nothing old.
 */
export class EvictedTags {
  private readonly tagKeys = new Set<string>();
  private characters = 0;
  private hasOverflowed = false;

  add(tagKey: string): void {
    if (this.hasOverflowed || this.tagKeys.has(tagKey)) return;
    this.characters += tagKey.length;
    if (this.tagKeys.add(tagKey).size <= MAX_TAGS && this.characters <= MAX_CHARACTERS) return;
    this.clear();
    this.hasOverflowed = true;
  }

  mayHave(tagKey: string): boolean {
    return this.hasOverflowed || this.tagKeys.has(tagKey);
  }

  /** For a message of `announceInvalidatedTags`. */
  mayHaveAnyOf(message: string): boolean {
    if (!this.hasOverflowed && this.tagKeys.size === 0) return false;
    try {
      return (JSON.parse(message) as string[]).some((tagKey) => this.mayHave(tagKey));
    } catch {
      return true;
    }
  }

  clear(): void {
    this.tagKeys.clear();
    this.characters = 0;
    this.hasOverflowed = false;
  }
}
