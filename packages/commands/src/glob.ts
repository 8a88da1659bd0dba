import type { Sliced } from './sliced';

/** In characters of the pattern that were read. */
const WORK_PER_STEP = 10_000;

const [STAR, ANY, OPEN, CLOSE, NOT, DASH, ESCAPE] = Array.from('*?[]^-\\', (character) => character.charCodeAt(0));

const codeAt = (text: string, position: number): number => text.codePointAt(position) as number;
const after = (text: string, position: number): number => position + (codeAt(text, position) > 0xffff ? 2 : 1);

/**
 * Redis's globs (`*`, `?`, `[a-c]`, `[^a]`, `\`), over characters. It reads the pattern as it goes, so one that is kept
 * costs no more than its text. A match takes O(pattern × text) at worst, and so is sliced.
 */
export function* matchGlob(pattern: string, text: string): Sliced<boolean> {
  let next = 0;
  let position = 0;
  let afterStar = -1;
  let starEnd = 0;
  let work = 0;
  while (position < text.length) {
    if (pattern.charCodeAt(next) === STAR) {
      afterStar = ++next;
      starEnd = position;
      if (next === pattern.length) return true;
      continue;
    }
    const end = next < pattern.length ? readToken(pattern, next, codeAt(text, position)) : -next - 1;
    work += Math.abs(end) - next;
    if (end > 0) {
      next = end;
      position = after(text, position);
    } else if (afterStar >= 0) {
      // Only the latest star takes one more character: an earlier one could gain nothing by it.
      next = afterStar;
      starEnd = after(text, starEnd);
      position = starEnd;
    } else return false;
    if (work < WORK_PER_STEP) continue;
    work = 0;
    yield;
  }
  while (pattern.charCodeAt(next) === STAR) next++;
  return next >= pattern.length;
}

/** Where the token at `start` ends, negated if it does not accept the character. */
function readToken(pattern: string, start: number, code: number): number {
  const first = pattern.charCodeAt(start);
  if (first === ANY) return start + 1;
  if (first === OPEN) return readSet(pattern, start + 1, code);
  const literal = first === ESCAPE && start + 1 < pattern.length ? start + 1 : start;
  return codeAt(pattern, literal) === code ? after(pattern, literal) : -after(pattern, literal);
}

/** As in Redis, a set that is never closed runs to the end, and a range may be written backwards. */
function readSet(pattern: string, start: number, code: number): number {
  const isNegated = pattern.charCodeAt(start) === NOT;
  let next = isNegated ? start + 1 : start;
  let isListed = false;
  while (next < pattern.length && pattern.charCodeAt(next) !== CLOSE) {
    const isEscape = pattern.charCodeAt(next) === ESCAPE && next + 1 < pattern.length;
    if (isEscape) next++;
    const first = codeAt(pattern, next);
    next = after(pattern, next);
    const isRange = !isEscape && pattern.charCodeAt(next) === DASH && next + 1 < pattern.length;
    const last = isRange ? codeAt(pattern, next + 1) : first;
    if (isRange) next = after(pattern, next + 1);
    isListed ||= code >= Math.min(first, last) && code <= Math.max(first, last);
  }
  const end = Math.min(next + 1, pattern.length);
  return isListed === isNegated ? -end : end;
}
