/** WRITE and EDIT differ in that an edit leaves the deadline of a key that has one. */
const ACTIONS = ['HIT', 'MISS', 'WRITE', 'EDIT', 'DEADLINE', 'REMOVE'] as const;

export type Action = (typeof ACTIONS)[number];

/** What one node saw a command do to a sampled key. */
export interface Sighting {
  readonly action: Action;
  readonly hash: number;
  /** 0 where the command does not tell. */
  readonly costBytes: number;
  /** The time to live that it gave, or 0 for none. */
  readonly spanMs: number;
  readonly atMs: number;
}

const FIGURES = [
  'sender',
  'sentAtMs',
  'halvings',
  'halvingsVersion',
  'commands',
  'reads',
  'misses',
  'missesAfterEviction',
  'missesAfterExpiry',
] as const;

type Figures = Record<(typeof FIGURES)[number], number>;

/** One node's traffic since its last report. */
export type TrafficReport = Figures & { sightings: Sighting[] };

export const MAX_SIGHTINGS_PER_REPORT = 1024;

const FORMAT = 1;
const FIGURE_BYTES = 8;
const HEAD_BYTES = 1 + FIGURES.length * FIGURE_BYTES;
// A sighting's fields, by their offsets.
const [ACTION, HASH, COST, SPAN, AGE, SIGHTING_BYTES] = [0, 1, 5, 9, 13, 15];
const MAX_HALVINGS = 32;

export function emptyReport(): TrafficReport {
  return { ...(Object.fromEntries(FIGURES.map((name) => [name, 0])) as Figures), sightings: [] };
}

const within = (max: number, value: number): number => Math.min(max, Math.max(0, value));

export function encodeReport(report: TrafficReport): Buffer {
  const bytes = Buffer.alloc(HEAD_BYTES + report.sightings.length * SIGHTING_BYTES);
  bytes[0] = FORMAT;
  for (const [index, name] of FIGURES.entries()) bytes.writeDoubleLE(report[name], 1 + index * FIGURE_BYTES);
  for (const [index, { action, hash, costBytes, spanMs, atMs }] of report.sightings.entries()) {
    const start = HEAD_BYTES + index * SIGHTING_BYTES;
    bytes[start + ACTION] = ACTIONS.indexOf(action);
    bytes.writeInt32LE(hash, start + HASH);
    bytes.writeUInt32LE(within(2 ** 32 - 1, costBytes), start + COST);
    bytes.writeUInt32LE(within(2 ** 32 - 1, spanMs), start + SPAN);
    bytes.writeUInt16LE(within(2 ** 16 - 1, report.sentAtMs - atMs), start + AGE);
  }
  return bytes;
}

/** Undefined for anything else, such as the report of a later release. */
export function decodeReport(bytes: Buffer): TrafficReport | undefined {
  const count = (bytes.length - HEAD_BYTES) / SIGHTING_BYTES;
  if (bytes[0] !== FORMAT || !Number.isInteger(count) || count < 0 || count > MAX_SIGHTINGS_PER_REPORT)
    return undefined;
  const report = emptyReport();
  for (const [index, name] of FIGURES.entries()) report[name] = bytes.readDoubleLE(1 + index * FIGURE_BYTES);
  if (FIGURES.some((name) => !Number.isSafeInteger(report[name]) || report[name] < 0)) return undefined;
  if (report.halvings > MAX_HALVINGS) return undefined;
  for (let start = HEAD_BYTES; start < bytes.length; start += SIGHTING_BYTES) {
    const action = ACTIONS.at(bytes[start + ACTION]);
    if (!action) return undefined;
    report.sightings.push({
      action,
      hash: bytes.readInt32LE(start + HASH),
      costBytes: bytes.readUInt32LE(start + COST),
      spanMs: bytes.readUInt32LE(start + SPAN),
      atMs: report.sentAtMs - bytes.readUInt16LE(start + AGE),
    });
  }
  return report;
}
