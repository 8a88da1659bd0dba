import type { CostPage, TimeSpan } from './costs/cost-record';
import { type CostReport, type KnownCost, MAX_COSTS_PER_REPORT } from './costs/cost-report';
import { nameRows, ownRowsOf } from './prefixes/named-rows';
import type { PrefixRow } from './prefixes/prefix-tree';
import { decodeReport, encodeReport, type TrafficReport } from './what-if/traffic-report';

export type HandoverMessage =
  | ({ kind: 'COSTS_MISSED'; wantsReply: boolean } & TimeSpan)
  | ({ kind: 'COST_PAGE_REQUEST'; to: number; firstSet: number } & TimeSpan)
  | ({ kind: 'COST_PAGE'; to: number } & CostPage);

/** What API nodes tell each other of a namespace on a backend. Each goes by a random number. */
export type NodeMessage =
  | ({ kind: 'TRAFFIC' } & TrafficReport)
  | { kind: 'PREFIXES'; rows: readonly PrefixRow[] }
  | ({ kind: 'COSTS' } & CostReport)
  | HandoverMessage;

export type SentMessage = NodeMessage & { sender: number };

const MAX_JSON_BYTES = 1024 * 1024;

/** Traffic, of which there is most, is binary. The rest is JSON. */
export function encodeMessage(message: SentMessage): Buffer {
  if (message.kind === 'TRAFFIC') return encodeReport(message);
  const { kind, sender } = message;
  return Buffer.from(JSON.stringify(kind === 'PREFIXES' ? { kind, sender, ...nameRows(message.rows) } : message));
}

/** Undefined for anything else, such as a later release's. Any client of the backend can publish, so all is checked. */
export function decodeMessage(bytes: Buffer): SentMessage | undefined {
  const report = decodeReport(bytes);
  if (report) return { kind: 'TRAFFIC', ...report };
  if (bytes.length > MAX_JSON_BYTES) return undefined;
  try {
    const message = JSON.parse(bytes.toString());
    if (message.kind !== 'PREFIXES') return isSound(message) ? message : undefined;
    const rows = ownRowsOf(message);
    return rows && { kind: 'PREFIXES', sender: message.sender, rows };
  } catch {
    return undefined;
  }
}

function isSound(message: NodeMessage): boolean {
  if (message.kind === 'COSTS') return isTime(message.savedMs) && isTime(message.missCostMs) && areCosts(message.costs);
  if (message.kind === 'COSTS_MISSED') return isSpan(message);
  if (message.kind === 'COST_PAGE_REQUEST') return isIndex(message.firstSet) && isSpan(message);
  if (message.kind !== 'COST_PAGE') return false;
  const { firstSet, nextSet, costs } = message;
  return (nextSet === null || (isIndex(nextSet) && nextSet > firstSet)) && areCosts(costs);
}

const isTime = (ms: number): boolean => Number.isFinite(ms) && ms >= 0;
const isSpan = ({ sinceMs, untilMs }: TimeSpan): boolean => isTime(sinceMs) && isTime(untilMs);
const isIndex = (index: number): boolean => Number.isSafeInteger(index) && index >= 0;
const areCosts = (costs: KnownCost[]): boolean =>
  costs.length <= MAX_COSTS_PER_REPORT &&
  costs.every(
    ([hash, check, costMs, atMs]) =>
      Number.isInteger(hash) && Number.isInteger(check) && isTime(costMs) && isTime(atMs),
  );
