import { unescape as percentDecoded } from 'node:querystring';

/** A URL with no host, as for a socket: what comes before the place of the host, and the port. */
const NO_HOST = /^(postgres(?:ql)?:\/\/(?:[^/?]*@)?)(?::(\d+))?(?=[/?]|$)/i;

/**
 * Undefined for text that is no PostgreSQL URL. A password that is badly escaped spills into the parts after the host,
 * which messages show. Its @ gives it away.
 */
export function parsePostgresUrl(text: string): URL | undefined {
  if (!/^postgres(ql)?:\/\//i.test(text) || /#|%(?![\da-f]{2})/i.test(text)) return undefined;
  const noHost = NO_HOST.exec(text);
  const parsable = noHost ? `${noHost[1]}placeholder${text.slice(noHost[0].length)}` : text;
  if (!URL.canParse(parsable)) return undefined;
  const url = new URL(parsable);
  if (`${url.pathname}${url.search}`.includes('@')) return undefined;
  return noHost ? withoutHost(url, noHost[2]) : url;
}

/** libpq allows a user or a port with no host. A `URL` can hold those only as options. */
function withoutHost({ username, password, pathname, search }: URL, port = ''): URL {
  const url = new URL(`postgresql://${pathname}${search}`);
  for (const [name, value] of Object.entries({ user: username, password, port })) {
    if (value !== '' && !url.searchParams.get(name)) url.searchParams.set(name, percentDecoded(value));
  }
  return url;
}

/** The last one wins, and an empty one counts as none. */
export function optionOf(url: URL, name: string): string | undefined {
  return url.searchParams.getAll(name).at(-1) || undefined;
}
