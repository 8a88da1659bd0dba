import { writeImage } from './image';
import { type LoadOptions, loadFile } from './load-file';
import { PeriodicFile } from './periodic-file';
import type { Persistence, SavedNamespace } from './persistence';

/** Saves the keys now and then. A crash goes back to the last save. */
export class Snapshots implements Persistence {
  readonly paths: readonly [string];
  private readonly image: PeriodicFile;
  private changes = 0;
  private stopObserving: (() => void) | undefined;

  constructor(private readonly namespace: SavedNamespace) {
    this.paths = [`${namespace.pathStem}.snapshot`];
    const [path] = this.paths;
    const write = (signal: AbortSignal): Promise<void> => writeImage(namespace, path, { content: 'keys', signal });
    this.image = new PeriodicFile(namespace, path, write, () => this.changes);
  }

  async load(options: LoadOptions): Promise<void> {
    await loadFile(this.paths[0], this.namespace.records, options);
  }

  async resume(): Promise<void> {
    const count = (): number => this.changes++;
    this.stopObserving = this.namespace.keyspace.observers.add({
      written: count,
      edited: count,
      deadlineChanged: count,
      removing: count,
    });
  }

  async begin(): Promise<void> {
    await this.resume();
    await this.image.save();
  }

  tick(): void {
    this.image.tick();
  }

  flushed(): Promise<void> {
    return this.image.remove();
  }

  save(): Promise<void> {
    return this.image.save();
  }

  /** Even with no change, as reads have moved the keys' recency. */
  stop(): Promise<void> {
    return this.image.save();
  }

  abandon(): Promise<void> {
    this.stopObserving?.();
    return this.image.abandon();
  }
}
