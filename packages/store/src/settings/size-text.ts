// Sizes as text. The console bundles this file: it imports nothing.

const PREFIXES = ['k', 'm', 'g', 't'];
/** As in redis.conf, `k` is 1000 and `kb` is 1024. */
const UNIT_BYTES = new Map<string, number>([
  ['', 1],
  ['b', 1],
  ...PREFIXES.flatMap((prefix, index): [string, number][] => [
    [prefix, 1000 ** (index + 1)],
    [`${prefix}b`, 1024 ** (index + 1)],
    [`${prefix}ib`, 1024 ** (index + 1)],
  ]),
]);
const SIZE = /^(\d*)(?:\.(\d+))?\s*([a-z]*)$/;
const MAX_TEXT_LENGTH = 64;

/** Reads a number of bytes, or text such as "4gb" or "1.5 GiB". Nothing but a true zero reads as 0, which means no limit. */
export function readByteSize(size: string | number): { bytes: number } | { problem: string } {
  const text = String(size).trim();
  if (text === '') return { problem: 'The size is empty. Write one such as 256mb.' };
  if (text.length > MAX_TEXT_LENGTH) return { problem: `A size has at most ${MAX_TEXT_LENGTH} characters.` };
  const refuse = (cause: string) => ({ problem: `The size ${JSON.stringify(text)} ${cause}.` });
  if (text.startsWith('-')) return refuse('is negative');
  if (text.includes(',')) return refuse('is ambiguous: write decimals with a point, and thousands with no separator');

  const [, whole = '', fraction = '', unit = ''] = SIZE.exec(text.toLowerCase()) ?? [];
  if (whole + fraction === '') return refuse('is not a number with a unit, such as 256mb or 1.5gb');
  const unitBytes = UNIT_BYTES.get(unit);
  if (unitBytes === undefined) return refuse('has an unknown unit: use kb, mb, gb or tb');
  if (unitBytes === 1 && fraction !== '') return refuse('is not a whole number of bytes');

  const digits = BigInt(whole + fraction);
  const bytes = (digits * BigInt(unitBytes)) / 10n ** BigInt(fraction.length);
  if (bytes > Number.MAX_SAFE_INTEGER) return refuse('is too large: the most is 2^53 − 1 bytes');
  if (bytes === 0n && digits > 0n) return refuse('is less than one byte');
  return { bytes: Number(bytes) };
}

/** The shortest exact text for a size. */
export function formatByteSize(bytes: number): string {
  const index = PREFIXES.findLastIndex((_, power) => bytes > 0 && bytes % 1024 ** (power + 1) === 0);
  return index < 0 ? String(bytes) : `${bytes / 1024 ** (index + 1)}${PREFIXES[index]}b`;
}
