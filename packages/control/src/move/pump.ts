import { CacheError, type Sliced } from '@ebbcache/commands';
import type { ChangeStream, Runtime, Store } from '@ebbcache/store';
import type { Traffic } from '../traffic/traffic';
import { Mirror } from './mirror';

const CHECK_EVERY_MS = 250;
const IDLE_MS = 5;
/** How long writes are held for those that have begun to end. Each attempt waits twice as long as the last. */
const FIRST_HOLD_MS = 250;
const LAST_HOLD_MS = 16_000;

export interface PumpHost {
  readonly traffic: Traffic;
  readonly runtime: Runtime;
  pace<T>(work: Sliced<T>): Promise<T>;
  /** Rejects if the move cannot go on. */
  check(): Promise<void>;
  afterFlush(): Promise<void>;
}

export const pause = (runtime: Runtime, delayMs: number): Promise<void> =>
  new Promise((resolve) => runtime.after(delayMs, resolve));

/** Runs a mirror's rounds, and holds the namespace's traffic back as far as that needs. */
export class Pump {
  readonly totalKeys: number;
  copiedKeys = 0;
  private readonly mirror: Mirror;
  private held: 'WRITES_AHEAD' | 'WRITES' | 'ALL' = 'WRITES_AHEAD';
  private checkAtMs = 0;

  constructor(
    private readonly stream: ChangeStream,
    target: Store,
    private readonly host: PumpHost,
  ) {
    this.totalKeys = stream.keysLeft;
    this.mirror = new Mirror(stream, target, { ...host, onRoom: () => this.hold(this.held) });
    this.hold('WRITES_AHEAD');
  }

  get sentBytes(): number {
    return this.mirror.sentBytes;
  }

  /** True if the target now holds all that the store held when the round began. */
  async round(): Promise<boolean> {
    const { host, sentBytes } = this;
    const isWhole = await host.pace(this.mirror.round());
    this.copiedKeys = Math.max(0, this.totalKeys - this.stream.keysLeft);
    if (this.sentBytes === sentBytes) await pause(host.runtime, IDLE_MS);
    if (host.runtime.monotonicMs() < this.checkAtMs) return isWhole;
    await host.check();
    this.checkAtMs = host.runtime.monotonicMs() + CHECK_EVERY_MS;
    return isWhole;
  }

  /** Ends with every command held, and every write on the target. */
  async drain(): Promise<void> {
    const { runtime, traffic, check } = this.host;
    for (let holdMs = FIRST_HOLD_MS; holdMs <= LAST_HOLD_MS; holdMs *= 2) {
      this.hold('WRITES');
      const untilMs = runtime.monotonicMs() + holdMs;
      do {
        const isQuiet = traffic.unfinishedWrites === 0;
        if (!(await this.round()) || !isQuiet) continue;
        await check();
        // Another node may write to the backend as soon as the move is recorded, so no read is answered from here.
        return this.hold('ALL');
      } while (runtime.monotonicMs() < untilMs);
      this.hold('WRITES_AHEAD');
      while (!(await this.round()) || runtime.monotonicMs() < untilMs + holdMs);
    }
    throw new CacheError('RATE_LIMITED', `A write took over ${LAST_HOLD_MS / 1000} s, which left no time to switch.`);
  }

  /** Lets the traffic go. */
  close(): void {
    this.stream.close();
    this.host.traffic.gate.shutWhile(undefined);
  }

  private hold(held: Pump['held']): void {
    this.held = held;
    this.host.traffic.gate.shutWhile(
      (writes) => held === 'ALL' || (writes && (held === 'WRITES' || this.mirror.isBehind)),
    );
  }
}
