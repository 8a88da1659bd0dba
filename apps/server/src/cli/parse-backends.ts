import { badInput, CacheError } from '@ebbcache/commands';
import { type BackendAddress, parseBackendUrl } from '@ebbcache/store';

const PAIR = /^([\w][\w.-]{0,63})\s*=(.*)$/s;

/** Reads `name=URL,name=URL`. No refusal quotes a URL, which may hold a password. */
export function parseBackends(text: string): Map<string, BackendAddress> {
  const backends = new Map<string, BackendAddress>();
  const pairs = text.split(',').map((pair) => pair.trim());
  for (const [index, pair] of pairs.filter((pair) => pair !== '').entries()) {
    const [, name, url] = PAIR.exec(pair) ?? [];
    // After a comma in a password, what looks like a name is a piece of that password.
    if (name === undefined || (index > 0 && !url.includes('://'))) {
      throw badInput(
        `Item ${index + 1} is not name=URL, such as big=redis://127.0.0.1:6379. In a URL, write a comma as %2C.`,
      );
    }
    if (backends.has(name)) throw badInput(`Two backends are named "${name}".`);
    const address = addressOf(name, url.trim());
    const twin = [...backends].find(
      ([, { host, port, sentinel }]) =>
        host === address.host && port === address.port && sentinel?.name === address.sentinel?.name,
    );
    if (twin) throw badInput(`"${twin[0]}" and "${name}" are the same server, which can serve only one namespace.`);
    backends.set(name, address);
  }
  return backends;
}

function addressOf(name: string, url: string): BackendAddress {
  try {
    return parseBackendUrl(url);
  } catch (error) {
    throw error instanceof CacheError ? badInput(`"${name}": ${error.message}`) : error;
  }
}
