import type { CostPage, HandoverMessage, TimeSpan } from '@ebbcache/insight';
import type { Runtime } from '../../runtime';
import type { BackendCosts } from './backend-costs';
import type { TrafficExchange } from './traffic-exchange';

/** A message can be lost, above all while a connection is new. */
const TRIES = 3;
const TRY_AGAIN_AFTER_MS = 1000;
/** Widens a missed span, as reports take time and a node does not hear them from its first instant. */
const MARGIN_MS = 5000;
const MAX_PEERS = 64;

interface Fetch {
  readonly peer: number;
  readonly missedByPeer: TimeSpan;
  wantedSet: number;
  triesLeft: number;
}

/**
 * Fetches the costs that changed while this node was down. A node that starts and the others tell each other which span
 * of time each has missed. Each fetches from a peer that can narrow its span, until none can, so the order in which they
 * start does not matter. It asks for a page at a time, so that the backend never buffers more.
 */
export class CostHandover {
  /** It ends when this node first reaches the backend. */
  private missed: TimeSpan = { sinceMs: 0, untilMs: Number.POSITIVE_INFINITY };
  private readonly missedByPeer = new Map<number, TimeSpan>();
  private fetch: Fetch | undefined;
  private greetingsLeft = TRIES;
  private greetAtMs = 0;
  private askAgainAtMs = 0;

  constructor(
    private readonly costs: Pick<BackendCosts, 'record' | 'mergeCosts'>,
    private readonly exchange: Pick<TrafficExchange, 'ownId' | 'send'>,
    private readonly runtime: Runtime,
  ) {}

  /** Before the first tick. */
  noteLoaded(savedAtMs: number): void {
    this.missed.sinceMs = savedAtMs;
  }

  tick(): void {
    const nowMs = this.runtime.monotonicMs();
    if (this.greetingsLeft > 0 && nowMs >= this.greetAtMs && this.tellMissed(true)) {
      this.greetingsLeft--;
      this.greetAtMs = nowMs + TRY_AGAIN_AFTER_MS;
    }
    if (this.fetch && nowMs >= this.askAgainAtMs) {
      if (this.fetch.triesLeft > 0) this.ask(this.fetch);
      else this.fetchFromNextPeer();
    }
  }

  receive(message: HandoverMessage & { sender: number }): void {
    const { sender } = message;
    if (message.kind === 'COSTS_MISSED') {
      if (message.wantsReply) this.tellMissed(false);
      if (this.missedByPeer.size < MAX_PEERS) this.missedByPeer.set(sender, message);
      if (!this.fetch) this.fetchFromNextPeer();
    } else if (message.to !== this.exchange.ownId) return;
    else if (message.kind === 'COST_PAGE') this.take(sender, message);
    else this.give(sender, message.firstSet, message);
  }

  private missedSoFar(): TimeSpan {
    return overlapOf(this.missed, { sinceMs: 0, untilMs: this.runtime.nowMs() });
  }

  private tellMissed(wantsReply: boolean): boolean {
    const missed = this.missedSoFar();
    const isSent = this.exchange.send({ kind: 'COSTS_MISSED', wantsReply, ...missed }, true);
    if (isSent) this.missed = missed;
    return isSent;
  }

  private fetchFromNextPeer(): void {
    this.fetch = undefined;
    for (const [peer, missedByPeer] of this.missedByPeer) {
      this.missedByPeer.delete(peer);
      if (lengthMsOf(overlapOf(this.missed, missedByPeer)) === lengthMsOf(this.missed)) continue;
      this.fetch = { peer, missedByPeer, wantedSet: 0, triesLeft: TRIES };
      this.ask(this.fetch);
      return;
    }
  }

  private ask(fetch: Fetch): void {
    const { sinceMs, untilMs } = this.missedSoFar();
    const span = { sinceMs: Math.max(0, sinceMs - MARGIN_MS), untilMs: untilMs + MARGIN_MS };
    const request = { to: fetch.peer, firstSet: fetch.wantedSet, ...span };
    if (!this.exchange.send({ kind: 'COST_PAGE_REQUEST', ...request }, true)) return;
    fetch.triesLeft--;
    this.askAgainAtMs = this.runtime.monotonicMs() + TRY_AGAIN_AFTER_MS;
  }

  private give(to: number, firstSet: number, span: TimeSpan): void {
    const page = this.costs.record?.pageFrom(firstSet, span) ?? { firstSet, nextSet: null, costs: [] };
    this.exchange.send({ kind: 'COST_PAGE', to, ...page });
  }

  private take(peer: number, { firstSet, nextSet, costs }: CostPage): void {
    const { fetch } = this;
    if (fetch?.peer !== peer || fetch.wantedSet !== firstSet) return;
    this.costs.mergeCosts(costs);
    if (nextSet === null) {
      this.missed = overlapOf(this.missed, fetch.missedByPeer);
      this.fetchFromNextPeer();
    } else {
      fetch.wantedSet = nextSet;
      fetch.triesLeft = TRIES;
      this.ask(fetch);
    }
  }
}

const lengthMsOf = ({ sinceMs, untilMs }: TimeSpan): number => Math.max(0, untilMs - sinceMs);

const overlapOf = (a: TimeSpan, b: TimeSpan): TimeSpan => ({
  sinceMs: Math.max(a.sinceMs, b.sinceMs),
  untilMs: Math.min(a.untilMs, b.untilMs),
});
