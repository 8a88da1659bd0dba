import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

export const AUTHORIZATION = `Bearer ${process.env.BENCH_TOKEN}`;

/** Serves on a free port, behind the cheapest check of a token that there is. */
export function listen(handle: RequestListener): Server {
  const server = createServer((request, response) => {
    if (request.headers.authorization === AUTHORIZATION) handle(request, response);
    else response.writeHead(401).end();
  });
  return server.listen(0, '127.0.0.1', () =>
    console.log(`Listening on port ${(server.address() as AddressInfo).port}`),
  );
}
