import type { CostPage, CostPageRequest } from '@ebbcache/insight';
import type { Runtime } from '../../runtime';
import type { BackendCosts } from './backend-costs';
import type { TrafficExchange } from './traffic-exchange';

const ASK_AGAIN_AFTER_MS = 1000;
const MAX_UNANSWERED_REQUESTS = 3;

/**
 * A node that starts has missed the others' reports, so it fetches the costs that one of them knows. It asks for a page
 * at a time, so the backend never buffers more, and any node can go on where one that stops has left off.
 */
export class CostHandover {
  /** Null once the last page has come. */
  private wantedSet: number | null = 0;
  private askAgainAtMs = 0;
  private unansweredCount = 0;

  constructor(
    private readonly costs: Pick<BackendCosts, 'record' | 'keepAll'>,
    private readonly exchange: Pick<TrafficExchange, 'ownId' | 'send'>,
    private readonly runtime: Pick<Runtime, 'monotonicMs'>,
  ) {}

  tick(): void {
    if (this.unansweredCount < MAX_UNANSWERED_REQUESTS && this.runtime.monotonicMs() >= this.askAgainAtMs)
      this.ask(null);
  }

  answer(asker: number, { firstSet, from }: CostPageRequest): void {
    const { record } = this.costs;
    if (!record || (from !== null && from !== this.exchange.ownId)) return;
    this.exchange.send({ kind: 'COST_PAGE', to: asker, ...record.pageFrom(firstSet) });
  }

  /** Of several answers to one request, the first counts. */
  take(giver: number, page: CostPage & { to: number }): void {
    if (page.to !== this.exchange.ownId || page.firstSet !== this.wantedSet) return;
    this.costs.keepAll(page.costs);
    this.wantedSet = page.nextSet;
    this.unansweredCount = 0;
    this.ask(giver);
  }

  private ask(from: number | null): void {
    const firstSet = this.wantedSet;
    if (firstSet === null || !this.exchange.send({ kind: 'COST_PAGE_REQUEST', firstSet, from }, true)) return;
    this.unansweredCount++;
    this.askAgainAtMs = this.runtime.monotonicMs() + ASK_AGAIN_AFTER_MS;
  }
}
