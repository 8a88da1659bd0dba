export const NO_FIGURE = '–';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const tenths = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** In full below a million: "12,345", "1.23M". */
export function formatCount(count: number): string {
  return count < 1_000_000 ? whole.format(count) : compact.format(count);
}

/** At most five characters, for an axis: "12.5K". */
export function formatCompact(count: number): string {
  return compact.format(count);
}

export function formatRate(perSecond: number): string {
  return perSecond < 10 ? tenths.format(perSecond) : formatCount(perSecond);
}

/** Never rounds up to 100%, which would say that nothing was missed. */
export function formatPercent(fraction: number): string {
  return `${tenths.format(fraction < 1 ? Math.min(fraction * 100, 99.9) : fraction * 100)}%`;
}

/** "1.08×". A nearly empty namespace can reach hundreds, where decimals say nothing. */
export function formatRatio(ratio: number): string {
  return `${ratio < 10 ? ratio.toFixed(2) : formatCount(ratio)}×`;
}

/** The figure, or a dash where there is none. */
export function figure(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? NO_FIGURE : format(value);
}

/** "1 key", "12,345 keys". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
