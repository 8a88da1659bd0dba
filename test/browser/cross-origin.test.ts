import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf, outcomesOf } from '../client/support/clients';
import { snippetsOf } from '../client/support/snippets';
import { freePort, launch, printed, REPOSITORY, scratchDirectory } from '../support/process';
import { startServer, type TestServer } from '../support/server';
import { CONNECTION_ERRORS, describeInChromium, PATIENTLY, REFUSAL_ERRORS } from './support/browser';

const FRONTENDS = ['with-client.js', 'with-apollo.js', 'with-urql.js'];
const THEME = 'namespace: "shop", key: "user:42:theme"';

declare global {
  /** The last value that the page passed to `show`, by name. */
  var shown: Record<string, unknown>;
  var frontend: { saveTheme(value: string): Promise<unknown> };
}

/** A server that allows the origin, with a namespace and the API key that a site would hold for it. */
async function startCache(origin: string) {
  const scratch = scratchDirectory();
  const options = { dataDir: scratch.path, env: { EBB_CORS_ORIGINS: origin } };
  const server = await startServer(options);
  let running = server;
  onTestFinished(async () => {
    await running.stop();
    scratch.remove();
  });
  const startAgain = async () => {
    running = await startServer({ ...options, port: server.port });
  };
  const { createApiKey } = await server.data(`mutation {
    createNamespace(name: "shop") { name }
    createApiKey(name: "site", access: WRITE, namespaces: ["shop"]) { secret }
  }`);
  return { server, apiKey: createApiKey.secret as string, startAgain };
}

/** The blocks of frontends.md, by the file name in their first line. */
const filesOf = (server: { url: string }) =>
  new Map(snippetsOf('frontends.md', server).map((code) => [/^\/\/ ([\w.-]+)/.exec(code)?.[1], code]));

async function bundle(server: TestServer, contents: string): Promise<string> {
  const files = filesOf(server);
  const manual: Plugin = {
    name: 'manual',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^\.\// }, ({ path, resolveDir }) =>
        resolveDir === join(REPOSITORY, 'docs') ? { path: path.slice(2), namespace: 'manual' } : undefined,
      );
      onLoad({ filter: /./, namespace: 'manual' }, ({ path }) => ({
        contents: files.get(path),
        resolveDir: join(REPOSITORY, 'docs'),
      }));
    },
  };
  const stdin = { contents, resolveDir: join(REPOSITORY, 'docs') };
  const { outputFiles } = await build({ stdin, plugins: [manual], bundle: true, format: 'esm', write: false });
  return outputFiles[0].text;
}

/** A site on its own origin, whose page and token route are the manual's code. */
async function startSite(frontend: string, { isAllowed = true } = {}) {
  const site = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => site.close().closeAllConnections());
  await once(site, 'listening');
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const { server, apiKey, startAgain } = await startCache(isAllowed ? url : 'https://shop.example.com');

  const mint = `${filesOf(server).get('mint.js')}\nconsole.log(await mintToken(42));`;
  const minting = launch(process.execPath, ['--input-type=module', '--eval', mint], { EBB_API_KEY: apiKey });
  const [, token] = await printed(minting, /(.+)\n/);
  const page = `<!doctype html><link rel="icon" href="data:,">
    <script>shown = {}; show = (name, value) => { shown[name] = value; };</script>
    <script type="module">import('/page.js').then((it) => { window.frontend = it; }, (error) => show('failure', error.code));</script>`;
  const routes: Record<string, (string | undefined)[]> = {
    'GET /': ['text/html', page],
    'GET /page.js': ['text/javascript', await bundle(server, `export * from './${frontend}';`)],
  };
  /** What the token route gives before it gives the manual's token. Undefined is a failure. */
  const nextTokens: (string | undefined)[] = [];
  site.on('request', (request, response) => {
    const route = `${request.method} ${request.url}`;
    if (route === 'POST /cache-token')
      routes[route] = ['text/plain', nextTokens.length > 0 ? nextTokens.shift() : token];
    const [type = 'text/plain', body] = routes[route] ?? [];
    response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
  });
  return { url, server, token, nextTokens, startAgain };
}

const expectShown = (page: Page, expected: object) =>
  expect.poll(() => page.evaluate(() => shown), PATIENTLY).toMatchObject(expected);

test('the tests here run every block of frontends.md', () => {
  const shared = ['mint.js', 'session.js', 'operations.js', 'socket.js'];
  expect([...filesOf({ url: '' }).keys()].sort()).toEqual([...shared, ...FRONTENDS].sort());
});

test("the manual's token gives user 42 the stats, and nothing of user 43's", async () => {
  const { server, token } = await startSite('with-client.js');
  await server.data('mutation { set(namespace: "shop", key: "user:43:address", value: "1 Main St") }');
  const page = clientOf(server, { token });
  const calls = [page.get('user:43:address'), page.set('user:43:address', ''), page.get('user:42:address')];
  expect(await outcomesOf(calls)).toEqual(['FORBIDDEN', 'FORBIDDEN', null]);
  for await (const key of page.keys()) expect.unreachable(key);
  const refusal = await new Promise((onError) => page.watchEntries('user:43:address', onError, { onError }));
  expect(refusal).toMatchObject({ code: 'FORBIDDEN' });
  expect(await page.stats()).toMatchObject({ keys: 1 });
});

describeInChromium('a page on another origin', (visit) => {
  test.each(FRONTENDS)('%s reads, writes, sees its write with no refetch, and gets stats and events', async (name) => {
    const { url, server } = await startSite(name);
    await server.data(`mutation { set(${THEME}, value: "light") }`);
    const page = await visit(server, '/', { site: url });
    await expectShown(page, { theme: 'light', keys: 1, events: { events: [], gap: false } });

    const requests: string[] = [];
    page.on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
    await page.evaluate(() => frontend.saveTheme('dark').then(() => undefined));
    await expectShown(page, { theme: 'dark', events: { events: [{ kind: 'WRITTEN', key: 'user:42:theme' }] } });
    expect(await server.data(`{ get(${THEME}) }`)).toEqual({ get: 'dark' });

    await server.data('mutation { set(namespace: "shop", key: "user:42:cart", value: "") }');
    await expectShown(page, { keys: 2, events: { events: [{ kind: 'WRITTEN', key: 'user:42:cart' }] } });

    await server.data(`mutation { set(${THEME}, value: "from elsewhere") }`);
    await expectShown(page, { theme: 'from elsewhere' });
    await server.data('mutation { del(namespace: "shop", keys: ["user:42:theme"]) }');
    await expectShown(page, { theme: null });
    expect(requests).toEqual([`POST ${server.url}/graphql`]);
  });

  test.each(FRONTENDS)('%s comes back after an outage of more than five tries', async (name) => {
    const { url, server, startAgain } = await startSite(name);
    const page = await visit(server, '/', { site: url, expectedErrors: [CONNECTION_ERRORS] });
    await expectShown(page, { theme: null, keys: 0 });
    let failures = 0;
    page.on('websocket', (socket) => socket.on('socketerror', () => failures++));
    await server.stop();
    await expect.poll(() => failures, PATIENTLY).toBeGreaterThan(5);

    await startAgain();
    await server.data(`mutation { set(${THEME}, value: "after") }`);
    await expectShown(page, { theme: 'after', keys: 1 });
  });

  test.each(FRONTENDS)('%s goes on when its token ends, and fetching the next fails at first', async (name) => {
    const { url, server, nextTokens } = await startSite(name);
    const { createApiKey } = await server.data(
      'mutation { createApiKey(name: "old", access: WRITE, namespaces: ["shop"]) { secret apiKey { id } } }',
    );
    const grants = [{ prefix: 'user:42:' }, { stats: true }];
    const { token } = await clientOf(server, { token: createApiKey.secret }).createToken(grants);
    nextTokens.push(...Array<string>(5).fill(token));
    const page = await visit(server, '/', { site: url, expectedErrors: [REFUSAL_ERRORS, /status of 404/] });
    await expectShown(page, { theme: null, keys: 0 });

    nextTokens.splice(0, nextTokens.length, undefined, undefined);
    await server.data('mutation ($id: ID!) { revokeApiKey(id: $id) }', createApiKey.apiKey);
    await server.data(`mutation { set(${THEME}, value: "after") }`);
    await expectShown(page, { theme: 'after', keys: 1 });
    expect(nextTokens).toEqual([]);
  });

  test.each(FRONTENDS.slice(1))('%s shows a change that comes with a value that is not text', async (name) => {
    const { url, server } = await startSite(name);
    const page = await visit(server, '/', { site: url });
    await expectShown(page, { theme: null, keys: 0 });
    await server.data(`mutation @atomic {
      set(${THEME}, value: "dark")
      bytes: set(namespace: "shop", key: "user:42:motto", value: "/w==", encoding: BASE64)
    }`);
    await expectShown(page, { theme: 'dark' });
  });

  test("the manual's socket subscribes again after the rate limit refuses it", async () => {
    const { url, server } = await startSite('with-client.js');
    const page = await visit(server, '/', { site: url });
    // A token's burst pays for two of them.
    const script = `import { LIVE } from './operations.js';
      import { socket } from './socket.js';
      const keys = Array.from({ length: 900 }, (_, n) => 'user:42:' + n);
      for (const name of ['a', 'b', 'c', 'd']) {
        socket.subscribe({ query: LIVE, variables: { keys } }, {
          next: ({ data, errors }) => (errors ? show('refusal', errors[0].extensions.code) : show(name, data.entries.length)),
        });
      }`;
    await page.addScriptTag({ type: 'module', content: await bundle(server, script) });
    await expectShown(page, { refusal: 'RATE_LIMITED', a: 900, b: 900, c: 900, d: 900 });
  });

  test('the client writes and reads 8 MiB of bytes', async () => {
    const { url, server } = await startSite('with-client.js');
    const page = await visit(server, '/', { site: url });
    const script = `import { createClient } from 'ebbcache/client';
      const cache = createClient({ url: '${server.url}/graphql', token: '${server.token}', timeoutMs: 60_000 });
      const bytes = new Uint8Array(8 * 1024 * 1024 + 1).map((_, index) => index * 7).subarray(1);
      await cache.set('big', bytes);
      const read = await cache.getBytes('big');
      show('isSame', read.length === bytes.length && read.every((byte, index) => byte === bytes[index]));`;
    await page.addScriptTag({ type: 'module', content: await bundle(server, script) });
    await expectShown(page, { isSame: true });
  });

  test('the client renews a token that the server refuses', async () => {
    const { url, server, nextTokens } = await startSite('with-client.js');
    nextTokens.push('an-ended-token');
    const page = await visit(server, '/', { site: url, expectedErrors: [REFUSAL_ERRORS] });
    await expectShown(page, { theme: null, keys: 0 });
  });

  test('it reads nothing if its origin is not allowed', async () => {
    const { url, server } = await startSite('with-client.js', { isAllowed: false });
    const page = await visit(server, '/', {
      site: url,
      expectedErrors: [/CORS policy|net::ERR_FAILED/, CONNECTION_ERRORS],
    });
    await expectShown(page, { failure: 'NETWORK_ERROR' });
  });

  test("in the example, two visitors see each other's notes come and go", async () => {
    const port = await freePort();
    const site = `http://127.0.0.1:${port}`;
    const { server, apiKey } = await startCache(site);
    const env = { EBB_URL: `${server.url}/graphql`, EBB_API_KEY: apiKey, PORT: String(port) };
    const example = launch(process.execPath, [join(REPOSITORY, 'examples/noteboard/server.js')], env);
    onTestFinished(() => void example.child.kill());
    await printed(example, /Open /);

    async function post(note: string): Promise<Page> {
      const page = await visit(server, '/', { site });
      await page.getByText('Live', { exact: true }).waitFor();
      await page.getByLabel('Your note').fill(note);
      await page.getByRole('button', { name: 'Post' }).click();
      return page;
    }
    const notesOf = async (page: Page) => (await page.locator('#notes li').allTextContents()).sort();
    const [ada, bob] = [await post('Ada was here'), await post('<b>Bob</b> too')];
    for (const page of [ada, bob]) {
      await expect.poll(() => notesOf(page), PATIENTLY).toEqual(['<b>Bob</b> too', 'Ada was here']);
    }
    await ada.getByText('Keys: 2').waitFor();
    expect(await ada.locator('.own').textContent()).toBe('Ada was here');

    const { token } = await (await fetch(`${site}/session`, { method: 'POST' })).json();
    expect(await outcomesOf([clientOf(server, { token }).get('user:43:address')])).toEqual(['FORBIDDEN']);

    await server.data('mutation { flushNamespace(name: "shop") }');
    await expect.poll(() => notesOf(bob), PATIENTLY).toEqual([]);
  });
});
