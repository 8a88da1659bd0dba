/** The token in what was pasted: the token itself, a whole Authorization value, or a sign-in link. */
export function tokenFromPaste(pasted: string): string {
  const text = pasted.trim();
  const fragment = /^https?:\/\/[^#]*(#.*)$/.exec(text)?.[1];
  return (fragment && tokenFromFragment(fragment)) || text.replace(/^bearer\s+/i, '');
}

/** The token in a sign-in link's `#token=…`. Not read by URLSearchParams, which turns "+" into a space. */
export function tokenFromFragment(fragment: string): string | undefined {
  const encoded = /^#token=(.*)$/.exec(fragment)?.[1];
  if (encoded === undefined) return undefined;
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}
