import { writeImage } from './image';
import { type LoadOptions, loadFile } from './load-file';
import { type Persistence, type SavedNamespace, storageFailed } from './persistence';
import { removeDurably } from './record-file';

/** A snapshot that exists only while the server is stopped. So a crash leaves nothing, and nothing deleted returns. */
export class WarmRestart implements Persistence {
  readonly paths: readonly [string];
  private hasFile = false;

  constructor(private readonly namespace: SavedNamespace) {
    this.paths = [`${namespace.pathStem}.warm`];
  }

  async load(options: LoadOptions): Promise<void> {
    this.hasFile = (await loadFile(this.paths[0], this.namespace.records, options)) !== undefined;
  }

  async resume(): Promise<void> {
    if (this.hasFile) await removeDurably(this.paths[0]);
  }

  /** A file from an earlier time in this mode would come back after a crash. */
  begin(): Promise<void> {
    return removeDurably(this.paths[0]);
  }

  async stop(): Promise<void> {
    if (this.namespace.keyspace.table.count === 0) return;
    await writeImage(this.namespace, this.paths[0], { content: 'keys' }).catch((error) => {
      throw storageFailed(`Cannot write ${this.paths[0]}`, error);
    });
  }
}
