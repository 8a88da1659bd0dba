import { assertName } from './text';

const STAR = Symbol('*');
/** Inclusive ranges of code points, as pairs of numbers. */
interface CharacterSet {
  ranges: number[];
  negated: boolean;
}
/** A number is a literal code point. */
type Token = number | CharacterSet | typeof STAR;

const ANY: CharacterSet = { ranges: [], negated: true };
const codeOf = (character: string): number => character.codePointAt(0) as number;

/** Redis's globs (`*`, `?`, `[a-c]`, `[^a]`, `\`), over characters. A match costs O(pattern × text) at worst. */
export function compileGlob(pattern: string): (text: string) => boolean {
  assertName(pattern, 'pattern');
  const tokens = tokenise([...pattern]);
  return (text) => matches(tokens, text);
}

function tokenise(characters: string[]): Token[] {
  const tokens: Token[] = [];
  let next = 0;

  // As in Redis, a set that is never closed runs to the end, and a range may be written backwards.
  function readSet(): CharacterSet {
    const set: CharacterSet = { ranges: [], negated: characters[next] === '^' };
    if (set.negated) next++;
    while (next < characters.length && characters[next] !== ']') {
      const isEscape = characters[next] === '\\' && next + 1 < characters.length;
      if (isEscape) next++;
      const first = codeOf(characters[next++]);
      const isRange = !isEscape && characters[next] === '-' && next + 1 < characters.length;
      const last = isRange ? codeOf(characters[next + 1]) : first;
      if (isRange) next += 2;
      set.ranges.push(Math.min(first, last), Math.max(first, last));
    }
    next++;
    return set;
  }

  while (next < characters.length) {
    const character = characters[next++];
    if (character === '*') {
      if (tokens.at(-1) !== STAR) tokens.push(STAR);
    } else if (character === '?') tokens.push(ANY);
    else if (character === '[') tokens.push(readSet());
    else tokens.push(codeOf(character === '\\' && next < characters.length ? characters[next++] : character));
  }
  return tokens;
}

function accepts(token: number | CharacterSet, code: number): boolean {
  if (typeof token === 'number') return token === code;
  for (let range = 0; range < token.ranges.length; range += 2) {
    if (code >= token.ranges[range] && code <= token.ranges[range + 1]) return !token.negated;
  }
  return token.negated;
}

/** On a mismatch only the latest star takes one more character: an earlier one could gain nothing by it. */
function matches(tokens: Token[], text: string): boolean {
  const unitsAt = (position: number): number => ((text.codePointAt(position) as number) > 0xffff ? 2 : 1);
  let next = 0;
  let position = 0;
  let afterStar = -1;
  let starEnd = 0;
  while (position < text.length) {
    const token: Token | undefined = tokens[next];
    if (token === STAR) {
      afterStar = ++next;
      starEnd = position;
      if (next === tokens.length) return true;
    } else if (token !== undefined && accepts(token, text.codePointAt(position) as number)) {
      next++;
      position += unitsAt(position);
    } else if (afterStar >= 0) {
      next = afterStar;
      starEnd += unitsAt(starEnd);
      position = starEnd;
    } else return false;
  }
  return next === tokens.length || (next === tokens.length - 1 && tokens[next] === STAR);
}
