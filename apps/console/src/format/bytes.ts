import { readByteSize } from '@ebbcache/store/size-text';

// Powers of 1024, as the server and redis.conf read these units.
const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

function largestUnit(bytes: number): number {
  return Math.max(
    0,
    UNITS.findLastIndex((_, power) => bytes >= 1024 ** power),
  );
}

/** Rounded to three digits, for reading: "1.23 MB". */
export function formatBytes(bytes: number): string {
  // The next unit takes over at 1,000, so that a full megabyte does not flicker between "1023 KB" and "1 MB".
  const power = largestUnit(bytes * 1.024);
  const amount = bytes / 1024 ** power;
  const decimals = amount < 10 ? 2 : amount < 100 ? 1 : 0;
  return `${Number(amount.toFixed(decimals))} ${UNITS[power]}`;
}

/** For editing: text that the server reads as exactly this many bytes. */
export function formatExactBytes(bytes: number): string {
  for (let power = largestUnit(bytes); power > 0; power--) {
    const amount = bytes / 1024 ** power;
    // Quarters are exact both in binary and in two decimals.
    if (Number.isInteger(amount * 4)) return `${amount} ${UNITS[power]}`;
  }
  return String(bytes);
}

/** What the server will take a typed size for, to preview it. Undefined if it would refuse it. */
export function readBytes(text: string): number | undefined {
  const reading = readByteSize(text);
  return 'bytes' in reading ? reading.bytes : undefined;
}
