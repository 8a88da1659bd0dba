import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { snippetsOf } from '../client/support/snippets';
import { freePort, launch, printed, REPOSITORY } from '../support/process';
import { startServer, type TestServer } from '../support/server';
import { describeInChromium, PATIENTLY, REFUSAL_ERRORS } from './support/browser';

const FRONTENDS = ['with-client.js', 'with-apollo.js', 'with-urql.js'];
const THEME = 'namespace: "shop", key: "user:42:theme"';

declare global {
  /** The last value that the page passed to `show`, by name. */
  var shown: Record<string, unknown>;
  var frontend: { saveTheme(value: string): Promise<unknown> };
}

/** A server that allows the origin, with a namespace and the API key that a site would hold for it. */
async function startCache(origin: string) {
  const server = await startServer({ env: { EBB_CORS_ORIGINS: origin } });
  onTestFinished(async () => void (await server.stop()));
  const { createApiKey } = await server.data(`mutation {
    createNamespace(name: "shop") { name }
    createApiKey(name: "site", access: WRITE, namespaces: ["shop"]) { secret }
  }`);
  return { server, apiKey: createApiKey.secret as string };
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
async function startSite(frontend: string, { isAllowed = true, endedTokens = 0 } = {}) {
  const site = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => site.close().closeAllConnections());
  await once(site, 'listening');
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const { server, apiKey } = await startCache(isAllowed ? url : 'https://shop.example.com');

  const mint = `${filesOf(server).get('mint.js')}\nconsole.log(await mintToken(42));`;
  const minting = launch(process.execPath, ['--input-type=module', '--eval', mint], { EBB_API_KEY: apiKey });
  const [, token] = await printed(minting, /(.+)\n/);
  const page = `<!doctype html><link rel="icon" href="data:,">
    <script>shown = {}; show = (name, value) => { shown[name] = value; };</script>
    <script type="module">import('/page.js').then((it) => { window.frontend = it; }, (error) => show('failure', error.code));</script>`;
  const routes: Record<string, string[]> = {
    'GET /': ['text/html', page],
    'GET /page.js': ['text/javascript', await bundle(server, `export * from './${frontend}';`)],
    'POST /cache-token': ['text/plain', token],
  };
  site.on('request', (request, response) => {
    const [type = 'text/plain', body] = routes[`${request.method} ${request.url}`] ?? [];
    const isEnded = body === token && endedTokens-- > 0;
    response.writeHead(body ? 200 : 404, { 'content-type': type }).end(isEnded ? 'an-ended-token' : body);
  });
  return { url, server };
}

const expectShown = (page: Page, expected: object) =>
  expect.poll(() => page.evaluate(() => shown), PATIENTLY).toMatchObject(expected);

test('the tests here run every block of frontends.md', () => {
  const shared = ['mint.js', 'session.js', 'operations.js'];
  expect([...filesOf({ url: '' }).keys()].sort()).toEqual([...shared, ...FRONTENDS].sort());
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
    expect(requests).toEqual([`POST ${server.url}/graphql`]);
  });

  test('the client renews a token that the server refuses', async () => {
    const { url, server } = await startSite('with-client.js', { endedTokens: 1 });
    const page = await visit(server, '/', { site: url, expectedErrors: [REFUSAL_ERRORS] });
    await expectShown(page, { theme: null, keys: 0 });
  });

  test('it reads nothing if its origin is not allowed', async () => {
    const { url, server } = await startSite('with-client.js', { isAllowed: false });
    const page = await visit(server, '/', { site: url, expectedErrors: [/CORS policy|net::ERR_FAILED/] });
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

    await server.data('mutation { flushNamespace(name: "shop") }');
    await expect.poll(() => notesOf(bob), PATIENTLY).toEqual([]);
  });
});
