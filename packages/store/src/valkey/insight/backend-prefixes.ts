import { COMMANDS, type CommandName } from '@ebbcache/commands';
import type { MemoryAccount, RemovalCause } from '@ebbcache/engine';
import {
  type Action,
  type Amounts,
  missAfter,
  PREFIXES_PER_PERIOD,
  PrefixTraffic,
  PrefixTree,
  USES,
} from '@ebbcache/insight';
import { countOtherUse, isConsuming } from '../../prefix-uses';
import type { Runtime } from '../../runtime';
import { KEY_USES } from './key-uses';
import type { TrafficExchange } from './traffic-exchange';

const SEND_EVERY_MS = 1000;
const AMOUNTS: Partial<Record<Action, Amounts>> = { HIT: USES.HIT, WRITE: USES.WRITE, EDIT: USES.WRITE };

/** Counts the commands of all API nodes by prefix. */
export class BackendPrefixes {
  readonly traffic: PrefixTraffic;
  private sentAtMs = 0;

  constructor(
    private readonly runtime: Runtime,
    account: MemoryAccount,
    private readonly exchange: TrafficExchange,
  ) {
    this.traffic = new PrefixTraffic(runtime, account);
    this.traffic.outbox = new PrefixTree(PREFIXES_PER_PERIOD);
  }

  /** The result of a read of some members does not say whether the key was there. */
  noteCommand(name: CommandName, args: object): void {
    const { ops, access } = COMMANDS[name];
    const isUntoldRead = access === 'READ' && ops !== 'none' && !KEY_USES[name];
    if (isUntoldRead || isConsuming(name)) countOtherUse(this.traffic, args);
  }

  note(action: Action, key: string, savedMs: number): void {
    const amounts = AMOUNTS[action];
    if (amounts && this.traffic.wants()) this.traffic.add(key, savedMs ? { ...amounts, savedMs } : amounts);
  }

  noteMissCost(key: string, missCostMs: number): void {
    if (this.traffic.wants()) this.traffic.add(key, { missCostMs });
  }

  noteMiss(key: string, cause: RemovalCause | undefined): void {
    if (this.traffic.wants()) this.traffic.add(key, missAfter(cause));
  }

  tick(): void {
    const { traffic } = this;
    const nowMs = this.runtime.monotonicMs();
    traffic.tick();
    if (nowMs - this.sentAtMs < SEND_EVERY_MS || !traffic.outbox || traffic.outbox.isEmpty) return;
    this.sentAtMs = nowMs;
    this.exchange.send({ kind: 'PREFIXES', rows: traffic.outbox.rows() });
    traffic.outbox = new PrefixTree(PREFIXES_PER_PERIOD);
  }
}
