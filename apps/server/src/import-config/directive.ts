import { printable } from '../printable';

/** One line of a redis.conf. */
export interface Directive {
  /** In lower case. */
  name: string;
  /** All that follows the name. It may be a password, so it is read only for the directives that are imported. */
  rest: string;
  place: Place;
}

export interface Place {
  file: string;
  line: number;
}

const NAME = /^(["']?)([a-z][\w.-]{0,99})\1(?:\s+|$)/i;
/** Any other name on its own is refused unprinted: it may be a password that an editor wrapped. */
const MAY_STAND_ALONE = ['save', 'bind'];
/** As Redis splits a line: bare text, and then perhaps a quoted part, which ends the word. */
const WORD = /([^\s"']*)(?:"((?:\\.|[^"\\])*)"|'((?:\\'|[^'])*)')?(?:\s+|$)/sy;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };

export const describePlace = ({ file, line }: Place): string => `${printable(file)}:${line}`;

export const errorAt = (place: Place, cause: string): Error =>
  new Error(`${describePlace(place)}: ${printable(cause)}`);

export function* parseDirectives(file: string, text: string): Iterable<Directive> {
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const place = { file, line: index + 1 };
    const line = untrimmed.trim();
    if (line.includes('\0')) throw errorAt(place, 'The line holds a NUL byte. The file must be UTF-8 text.');
    if (line === '' || line.startsWith('#')) continue;
    const [head = '', , given = ''] = NAME.exec(line) ?? [];
    const [name, rest] = [given.toLowerCase(), line.slice(head.length)];
    if (name === '' || (rest === '' && !MAY_STAND_ALONE.includes(name))) {
      throw errorAt(place, 'The line is not a directive, a space and a value, such as "maxmemory 256mb".');
    }
    yield { name, rest, place };
  }
}

/** The values, unquoted, up to a comment. */
export function valuesOf({ name, rest, place }: Directive): string[] {
  const values: string[] = [];
  for (WORD.lastIndex = 0; WORD.lastIndex < rest.length && rest[WORD.lastIndex] !== '#'; ) {
    const word = WORD.exec(rest);
    if (!word) throw errorAt(place, `${name} has unbalanced quotes.`);
    const [, bare, doubleQuoted = '', singleQuoted = ''] = word;
    values.push(bare + unescaped(doubleQuoted) + singleQuoted.replaceAll("\\'", "'"));
  }
  return values;
}

export function onlyValueOf(directive: Directive): string {
  const values = valuesOf(directive);
  if (values.length === 1) return values[0];
  throw errorAt(directive.place, `${directive.name} takes one value, and has ${values.length}.`);
}

function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-fA-F]{2})|(.))/gs, (_escape, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}
