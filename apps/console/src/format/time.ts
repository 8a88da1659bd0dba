const clock = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const dateAndClock = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});
const day = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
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

/** "14:05:09" for a time in the last few hours, and otherwise "Mar 3, 14:05". */
export function formatWhen(atMs: number): string {
  return Math.abs(Date.now() - atMs) < 6 * 3_600_000 ? formatClock(atMs) : formatMoment(atMs);
}

/** As much of a time as tells it from one `stepMs` away: "14:05:30", "14:05" or "Mar 3". */
export function formatTick(atMs: number, stepMs: number): string {
  if (stepMs >= 86_400_000) return day.format(atMs);
  const text = formatClock(atMs);
  if (stepMs < 60_000) return text;
  return text === '00:00:00' ? day.format(atMs) : text.slice(0, 5);
}

const DURATION_UNITS = [
  { name: 'd', seconds: 86_400 },
  { name: 'h', seconds: 3600 },
  { name: 'min', seconds: 60 },
  { name: 's', seconds: 1 },
];

/** In its two largest units: "45 s", "2 min 5 s", "3 d". */
export function formatDuration(durationMs: number): string {
  const total = Math.max(0, Math.round(durationMs / 1000));
  const place = DURATION_UNITS.findIndex(({ seconds }) => total >= seconds);
  const [large, small] = [DURATION_UNITS[place], DURATION_UNITS[place + 1]];
  if (!large) return '0 s';
  const rest = small ? Math.floor((total % large.seconds) / small.seconds) : 0;
  const head = `${Math.floor(total / large.seconds).toLocaleString('en')} ${large.name}`;
  return small && rest > 0 ? `${head} ${rest} ${small.name}` : head;
}
