const MAX_LENGTH = 300;

/** Text from a file, cut short and defused. */
export function printable(text: string): string {
  return defused(text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text);
}

/** With nothing left in it that a terminal would obey. */
export function defused(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
