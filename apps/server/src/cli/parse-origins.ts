import { badInput } from '@ebbcache/commands';

/** A list such as "https://shop.example, http://localhost:3000", in the form in which browsers send each. */
export function parseOrigins(text: string): string[] {
  return text
    .split(/[\s,]+/)
    .filter((item) => item !== '')
    .map((item) => {
      if (item === '*') return item;
      const url = URL.canParse(item) ? new URL(item) : undefined;
      const origin = url && `${url.protocol}//${url.host}`;
      if (url?.host && !url.host.includes('*') && [origin, `${origin}/`].includes(url.href)) return origin as string;
      throw badInput(
        `${JSON.stringify(item)} is not an origin such as https://shop.example, with no path or wildcard.`,
      );
    });
}
