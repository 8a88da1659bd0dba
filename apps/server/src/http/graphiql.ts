import type { ServerResponse } from 'node:http';
import { pageHeaders } from './static-files';

const ROOT_ELEMENT = '<div id="root"></div>';

/** Signs GraphiQL's requests with the console's token, unless its header editor gives one. */
const USE_CONSOLE_TOKEN = `<script>
  const unsignedFetch = window.fetch;
  window.fetch = (resource, init) => {
    const request = new Request(resource, init);
    const token = localStorage.getItem('ebbcache.token');
    if (token && new URL(request.url).origin === location.origin && !request.headers.has('authorization')) {
      request.headers.set('authorization', 'Bearer ' + token);
    }
    return unsignedFetch(request);
  };
</script>`;

const DEFAULT_QUERY = `# Sign in to the console first, or add this under Headers:
#   { "Authorization": "Bearer YOUR_TOKEN" }

mutation {
  set(key: "hello", value: "world", ttl: 60)
  entry(key: "hello") {
    value
    expiresAt
  }
}
`;

let page: Promise<Buffer> | undefined;

/** The page holds all its scripts and fonts. It is 9 MB, so it is loaded on first use. */
export async function sendGraphiql(response: ServerResponse): Promise<void> {
  page ??= import('@graphql-yoga/render-graphiql').then(({ renderGraphiQL }) => {
    const html = renderGraphiQL({ title: 'ebbcache GraphiQL', defaultQuery: DEFAULT_QUERY });
    return Buffer.from(html.trim().replace(ROOT_ELEMENT, () => ROOT_ELEMENT + USE_CONSOLE_TOKEN));
  });
  const html = await page;
  response.writeHead(200, {
    ...pageHeaders("'unsafe-eval' blob:"),
    'content-type': 'text/html; charset=utf-8',
    'content-length': html.length,
    // The same address answers with data under another Accept.
    'cache-control': 'no-store',
  });
  response.end(html);
}
