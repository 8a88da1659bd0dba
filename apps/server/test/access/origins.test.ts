import { expect, test } from 'vitest';
import { openSocket } from '../../../../test/support/websocket';
import { parseOrigins } from '../../src/cli/parse-origins';
import { serveInProcess } from '../support/in-process';

const SHOP = 'https://shop.example';
const ALLOW = 'access-control-allow-origin';

test('origins read as people type them', () => {
  expect(parseOrigins(' HTTPS://Shop.Example:443/ ,http://localhost:3000,\r\ncapacitor://localhost, * ,')).toEqual([
    SHOP,
    'http://localhost:3000',
    'capacitor://localhost',
    '*',
  ]);
  expect(parseOrigins('')).toEqual([]);
});

test.each(['shop.example', 'localhost:3000', `${SHOP}/cart`, 'https://*.example', 'null', 'https://a:b@shop.example'])(
  '%s is no origin',
  (text) => expect(() => parseOrigins(text)).toThrow(JSON.stringify(text)),
);

test.each([
  [SHOP, [SHOP], true],
  ['https://any.example', ['*'], true],
  [`${SHOP}.evil.example`, [SHOP], false],
  ['http://shop.example', [SHOP], false],
  ['null', [SHOP], false],
])('%s, with %j listed: allowed is %s, for HTTP and WebSocket alike', async (origin, corsOrigins, isAllowed) => {
  const server = await serveInProcess({ corsOrigins });
  const preflight = await fetch(`${server.url}/graphql`, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': 'authorization' },
  });
  expect(preflight.status).toBe(isAllowed ? 204 : 403);
  const query = '{ get(key: "k") }';
  const responses = [preflight, await server.post({ query }, { origin, authorization: 'Bearer wrong' })];
  for (let use = 0; use < 4; use++) responses.push(await server.post({ query }, { origin }));
  responses.push(await server.post({ query }, { origin, accept: 'text/event-stream' }));
  for (const { headers } of responses) {
    expect([headers.get(ALLOW), headers.get('vary')]).toEqual([isAllowed ? origin : null, 'origin']);
    expect(headers.has('access-control-allow-credentials')).toBe(false);
  }
  const opened = await openSocket(server, { origin }).then(
    () => true,
    (error) => !error.message.includes('403'),
  );
  expect(opened).toBe(isAllowed);
});
