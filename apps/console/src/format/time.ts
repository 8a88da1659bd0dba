const clock = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const dateAndClock = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});
const date = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

/** "14:05:09", in the browser's time zone. */
export function formatClock(atMs: number): string {
  return clock.format(atMs);
}

/** "Mar 3, 14:05", in the browser's time zone. */
export function formatMoment(atMs: number): string {
  return dateAndClock.format(atMs);
}

/** "Mar 3, 2026", in the browser's time zone. */
export function formatDate(atMs: number): string {
  return date.format(atMs);
}
