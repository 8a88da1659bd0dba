import { readFileSync } from 'node:fs';
import { badInput } from '@ebbcache/commands';

export interface Endpoint {
  readonly host: string;
  readonly port: number;
  /** The name that a node of a Cluster announces, which its certificate may have in place of `host`. */
  readonly hostname?: string;
}

/** What Sentinels call a primary and its replicas, and the Sentinels' own credentials. */
export interface SentinelGroup {
  readonly name: string;
  readonly username: string | null;
  readonly password: string | null;
}

/** How to reach a deployment. It holds the password, so it must never be shown or stored. */
export interface BackendAddress extends Endpoint {
  readonly isTls: boolean;
  /** The PEM certificates to trust in place of the system's. */
  readonly ca: string | null;
  readonly username: string | null;
  readonly password: string | null;
  readonly database: number;
  /** If it is set, this address and the seeds are those of Sentinels. */
  readonly sentinel: SentinelGroup | null;
  /** More Sentinels or nodes of a Cluster, to find the deployment by while this one is down. */
  readonly seeds: readonly Endpoint[];
  readonly readFrom: 'primary' | 'replicas';
  /** Keyspace notifications. `on`: the operator has set them, where CONFIG cannot. `off`: they are left alone. */
  readonly notifications: 'auto' | 'on' | 'off';
}

const DEFAULT_PORT = 6379;
const DEFAULT_SENTINEL_PORT = 26_379;
const OPTIONS = ['readFrom', 'ca', 'seed', 'sentinel', 'sentinelUser', 'sentinelPassword', 'notifications'];
const SCHEME = /^(redis|valkey)(s?):\/\//i;
const ESCAPE_HINT =
  'In a user or password, percent-encode any of % / ? # @ and the comma, and in sentinelPassword & too.';

/** No refusal quotes the URL: in one that is badly escaped, any part may be a piece of the password. */
export function parseBackendUrl(text: string): BackendAddress {
  const scheme = SCHEME.exec(text.trim());
  if (!scheme) throw badInput('A backend URL starts with redis://, rediss://, valkey:// or valkeys://.');
  if (!URL.canParse(text)) throw badInput(`The backend URL has a bad host or port. ${ESCAPE_HINT}`);
  const url = new URL(text);
  if (url.hostname === '') throw badInput('The backend URL names no host.');
  if (url.port === '0') throw badInput("The backend URL's port must be 1 to 65535.");
  if (url.hash !== '') throw badInput(`The backend URL holds a #. ${ESCAPE_HINT}`);
  const path = /^(?:\/(\d{1,9})?)?$/.exec(url.pathname);
  if (!path) throw badInput(`The backend URL's path must be a database number, such as /0. ${ESCAPE_HINT}`);
  const isTls = scheme[2] !== '';
  const options = readOptions(url.searchParams, isTls);
  const sentinel = readSentinel(url.search);
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
    port: Number(url.port) || (sentinel ? DEFAULT_SENTINEL_PORT : DEFAULT_PORT),
    isTls,
    username: unescaped(url.username),
    password: unescaped(url.password),
    database: Number(path[1] ?? 0),
    sentinel,
    ...options,
  };
}

export function nameOf({ host, port }: Endpoint): string {
  return `${host}:${port}`;
}

/** Reads `host:port` as a node writes it. With no host, it means that of the node which wrote it. */
export function parseEndpoint(text: string, writerHost: string): Endpoint {
  const colon = text.lastIndexOf(':');
  return { host: text.slice(0, colon) || writerHost, port: Number(text.slice(colon + 1)) };
}

function readOptions(
  options: URLSearchParams,
  isTls: boolean,
): Pick<BackendAddress, 'ca' | 'notifications' | 'readFrom' | 'seeds'> {
  if ([...options.keys()].some((name) => !OPTIONS.includes(name))) {
    throw badInput(`The backend URL has an unknown option: it takes ${OPTIONS.join(', ')}. ${ESCAPE_HINT}`);
  }
  const readFrom = options.get('readFrom') ?? 'primary';
  if (readFrom !== 'primary' && readFrom !== 'replicas') throw badInput('readFrom must be primary or replicas.');
  const notifications = options.get('notifications') ?? 'auto';
  if (notifications !== 'auto' && notifications !== 'on' && notifications !== 'off') {
    throw badInput('notifications must be auto, on or off.');
  }
  const caFile = options.get('ca');
  if (caFile !== null && !isTls) throw badInput('ca needs TLS: start the URL with rediss:// or valkeys://.');
  return {
    readFrom,
    notifications,
    ca: caFile === null ? null : readCertificates(caFile),
    seeds: options.getAll('seed').map(readSeed),
  };
}

function readSentinel(query: string): SentinelGroup | null {
  // A plus in a password is no space.
  const options = new URLSearchParams(query.replaceAll('+', '%2B'));
  const [name, username, password] = ['', 'User', 'Password'].map((part) => options.get(`sentinel${part}`));
  if (name) return { name, username: username || null, password: password || null };
  if (name === null && username === null && password === null) return null;
  throw badInput('For Sentinels, the URL needs sentinel=NAME, with the name under which they monitor the primary.');
}

function readSeed(text: string): Endpoint {
  const match = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text);
  const port = Number(match?.[3]);
  if (!match || port < 1 || port > 65_535) throw badInput('A seed must be HOST:PORT.');
  return { host: match[1] ?? match[2], port };
}

function readCertificates(file: string): string {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw badInput(`The file that ca names cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
  if (!text.includes('-----BEGIN CERTIFICATE-----')) throw badInput('The file that ca names holds no PEM certificate.');
  return text;
}

function unescaped(part: string): string | null {
  try {
    return decodeURIComponent(part) || null;
  } catch {
    throw badInput(`The backend URL's user or password holds a bad % escape. ${ESCAPE_HINT}`);
  }
}
