import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import serveStatic from 'serve-static';

/** Keeps a page from loading anything off this server, and out of other sites' frames. */
export function pageHeaders(extraScriptSources = ''): Record<string, string> {
  return {
    'content-security-policy': `default-src 'self' data:; script-src 'self' 'unsafe-inline' ${extraScriptSources}; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'`,
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
  };
}

/** Serves the console's exported files. */
export function staticFiles(directory: string): (request: IncomingMessage, response: ServerResponse) => void {
  const hashedFiles = join(directory, '_next', 'static');
  const serve = serveStatic<ServerResponse>(directory, {
    cacheControl: false,
    setHeaders(response, path) {
      for (const [name, value] of Object.entries(pageHeaders())) response.setHeader(name, value);
      response.setHeader('cache-control', path.startsWith(hashedFiles) ? 'max-age=31536000, immutable' : 'no-cache');
    },
  });
  return (request, response) => {
    const next = async (error?: { statusCode: number }): Promise<void> => {
      if (response.headersSent) response.destroy();
      else if (error) response.writeHead(error.statusCode, { 'content-length': 0 }).end();
      else {
        const html = await readFile(join(directory, '404.html')).catch(() => 'Not found');
        response.writeHead(404, { ...pageHeaders(), 'content-type': 'text/html; charset=utf-8' }).end(html);
      }
    };
    try {
      serve(request, response, next);
    } catch {
      // It throws on an address that url.parse refuses, such as http://[.
      next({ statusCode: 400 });
    }
  };
}
