const MAX_KEYS = 8192;

export interface KnownKey {
  readonly costBytes: number;
  readonly deadlineMs: number;
}

/** The costs and deadlines of the sampled keys that were last seen, for the commands that do not tell them. */
export class KnownKeys {
  /** The least recently seen first. */
  private readonly byHash = new Map<number, KnownKey>();
  private totalBytes = 0;

  /** Undefined while it knows no key. */
  get meanBytes(): number | undefined {
    return this.byHash.size > 0 ? this.totalBytes / this.byHash.size : undefined;
  }

  get(hash: number): KnownKey | undefined {
    return this.byHash.get(hash);
  }

  set(hash: number, key: KnownKey): void {
    this.delete(hash);
    // Half at a time, as a Map is slow to find its first entry after many deletes.
    if (this.byHash.size >= MAX_KEYS)
      for (const old of [...this.byHash.keys()].slice(0, MAX_KEYS / 2)) this.delete(old);
    this.byHash.set(hash, key);
    this.totalBytes += key.costBytes;
  }

  delete(hash: number): void {
    this.totalBytes -= this.byHash.get(hash)?.costBytes ?? 0;
    this.byHash.delete(hash);
  }
}
