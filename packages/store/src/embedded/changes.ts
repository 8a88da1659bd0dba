import type { Caller, Cancel, Entry } from '@ebbcache/commands';
import type { Engine } from '@ebbcache/engine';
import type { ChangeSource } from '../live/change-source';

interface Watch {
  readonly key: string;
  onChange(): void;
}

/** An engine's keys, as live values see them. It observes only while some key is watched. */
export class EngineChanges implements ChangeSource {
  /** So that a write to any other key is not even decoded. */
  private readonly byHash = new Map<number, readonly Watch[]>();
  private stopObserving: Cancel | undefined;

  constructor(
    private readonly engine: Engine,
    /** Around each read. `before` throws once the store has closed. */
    private readonly guards: { before(): void; after(): void },
  ) {}

  watch(key: string, onChange: () => void): Cancel {
    const { byHash } = this;
    const hash = this.engine.view.hashOfKey(key);
    const watch = { key, onChange };
    byHash.set(hash, [...(byHash.get(hash) ?? []), watch]);
    this.stopObserving ??= this.observe();
    return () => {
      const others = byHash.get(hash)?.filter((other) => other !== watch) ?? [];
      if (others.length > 0) byHash.set(hash, others);
      else byHash.delete(hash);
      if (byHash.size > 0) return;
      this.stopObserving?.();
      this.stopObserving = undefined;
    };
  }

  read(keys: readonly string[], caller: Caller): Entry[] {
    this.guards.before();
    const entries = this.engine.readEntries(keys, caller);
    this.guards.after();
    return entries;
  }

  private observe(): Cancel {
    const { table, observers } = this.engine.view;
    const report = (slot: number): void => {
      const watches = this.byHash.get(table.hashOf(slot));
      if (!watches) return;
      const key = table.keyOf(slot);
      for (const watch of watches) if (watch.key === key) watch.onChange();
    };
    const reportAll = (): void => {
      for (const watches of this.byHash.values()) for (const watch of watches) watch.onChange();
    };
    return observers.add({
      written: report,
      edited: report,
      deadlineChanged: report,
      removing: report,
      flushed: reportAll,
    });
  }
}
