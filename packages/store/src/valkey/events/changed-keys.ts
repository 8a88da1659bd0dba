import { INTERNAL_CALLER, runToEnd } from '@ebbcache/commands';
import type { Context } from '../context';
import { describeAll } from '../reads/key-info';
import type { KeySink } from './notification-decoder';

const MAX_WAITING_KEYS = 10_000;
const MAX_WAITING_CHARACTERS = 1024 * 1024;

/** CLIENT TRACKING says only that a key changed. This looks whether it is there, and so tells WRITTEN from DELETED. */
export class ChangedKeys {
  private waiting = new Set<string>();
  private waitingCharacters = 0;
  private isLooking = false;

  constructor(
    private readonly context: Context,
    private readonly sink: KeySink,
  ) {}

  add(key: string): void {
    if (this.waiting.has(key)) return;
    this.waiting.add(key);
    this.waitingCharacters += key.length;
    if (this.waiting.size > MAX_WAITING_KEYS || this.waitingCharacters > MAX_WAITING_CHARACTERS) {
      this.take();
      this.sink.onGap();
    } else if (!this.isLooking) void this.look();
  }

  private take(): string[] {
    const keys = [...this.waiting];
    this.waiting = new Set();
    this.waitingCharacters = 0;
    return keys;
  }

  private async look(): Promise<void> {
    this.isLooking = true;
    while (this.waiting.size > 0) {
      const keys = this.take();
      try {
        const present = new Set(
          (await runToEnd(describeAll(this.context, keys, INTERNAL_CALLER, true))).map(({ key }) => key),
        );
        for (const key of keys) this.sink.onKey(present.has(key) ? 'WRITTEN' : 'DELETED', key);
      } catch {
        this.sink.onGap();
      }
    }
    this.isLooking = false;
  }
}
