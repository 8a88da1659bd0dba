import type { IncomingMessage } from 'node:http';
import type { Exchange } from './exchange';
import { discardBody, HttpError, refuse } from './responses';

/** The longest that Chromium keeps a preflight's answer. */
const PREFLIGHT_SECONDS = 7200;

/** The pages that may call the API. Credentials travel in a header and never in a cookie, so none are allowed along. */
export class Origins {
  private readonly allowed: ReadonlySet<string>;

  constructor(origins: readonly string[]) {
    this.allowed = new Set(origins);
  }

  /** Lets an allowed page read the response. Returns true if the request was a preflight, which it has answered. */
  handle(exchange: Exchange): boolean {
    const { request } = exchange;
    const { origin } = request.headers;
    if (origin === undefined) return false;
    const isAllowed = this.allows(origin);
    exchange.setHeader('vary', 'origin');
    if (isAllowed) exchange.setHeader('access-control-allow-origin', origin);
    if (request.method !== 'OPTIONS') return false;
    const { response } = exchange;
    if (!isAllowed) {
      refuse(response, new HttpError(403, 'FORBIDDEN', 'This origin is not in EBB_CORS_ORIGINS.'));
      return true;
    }
    discardBody(request);
    response
      .writeHead(204, {
        'access-control-allow-methods': 'GET, POST',
        // Clients and tracers add headers of their own, and none of those means anything here.
        'access-control-allow-headers': request.headers['access-control-request-headers'] ?? 'authorization',
        'access-control-max-age': String(PREFLIGHT_SECONDS),
      })
      .end();
    return true;
  }

  /** Browsers let any page open a WebSocket, but always say which page, and let it set no other header. */
  allowsSocket({ headers }: IncomingMessage): boolean {
    if (headers.origin === undefined || this.allows(headers.origin)) return true;
    if (!URL.canParse(headers.origin)) return false;
    const { host } = new URL(headers.origin);
    return host === headers.host?.toLowerCase() || host === headers['x-forwarded-host'];
  }

  private allows(origin: string): boolean {
    return this.allowed.has(origin) || this.allowed.has('*');
  }
}
