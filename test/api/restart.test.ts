import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../support/process';
import { startServer } from '../support/server';
import { connectClient } from '../support/websocket';

test('keys, tokens, revocations and tags survive a restart, and no secret is written anywhere', async () => {
  const scratch = scratchDirectory();
  onTestFinished(scratch.remove);
  let server = await startServer({ dataDir: scratch.path });
  onTestFinished(async () => void (await server.stop()));
  const send = async (token: string, query: string) => {
    const headers = { ...server.headers, authorization: `Bearer ${token}` };
    return (await fetch(`${server.url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })).json();
  };
  const watch = async (args: string) =>
    (await connectClient(server).subscribe(`subscription { keyEvents${args} { cursor gap } }`).next()).value.data
      .keyEvents;
  const { kept, revoked } = await server.data(`mutation {
    kept: createApiKey(name: "kept", access: WRITE, namespaces: ["default"]) { secret }
    revoked: createApiKey(name: "revoked", access: READ) { secret apiKey { id } }
    set(key: "u1:a", value: "1", tags: ["u1:t"])
  }`);
  const mint = async (key: { secret: string }, access: string) =>
    (await send(key.secret, `mutation { createToken(grants: [{ prefix: "u1:", access: ${access} }]) { token } }`)).data
      .createToken.token;
  const secrets = [kept.secret, await mint(kept, 'WRITE'), revoked.secret, await mint(revoked, 'READ')];
  await server.data(`mutation { revokeApiKey(id: "${revoked.apiKey.id}") }`);
  const { cursor } = await watch('');
  await server.stop();
  const firstOutput = server.stdout() + server.stderr();

  server = await startServer({ dataDir: scratch.path });
  const answers = await Promise.all(secrets.map((secret) => send(secret, '{ get(key: "u1:a") }')));
  expect(answers.map(({ data, errors }) => data?.get ?? errors[0].extensions.code)).toEqual([
    '1',
    '1',
    'UNAUTHENTICATED',
    'UNAUTHENTICATED',
  ]);
  expect((await watch(`(after: "${cursor}")`)).gap).toBe(true);
  expect(await send(secrets[1], 'mutation { invalidate(tags: ["u1:t"]) }')).toEqual({ data: { invalidate: 1 } });

  const files = readdirSync(scratch.path).filter((name) => name.startsWith('ebbcache.db'));
  const written = [
    firstOutput,
    server.stdout(),
    server.stderr(),
    ...files.map((name) => readFileSync(join(scratch.path, name), 'latin1')),
  ].join();
  expect(written).toContain('kept');
  expect([...secrets, server.token].filter((secret) => written.includes(secret))).toEqual([]);
});
