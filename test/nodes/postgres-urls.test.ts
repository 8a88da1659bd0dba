import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { PostgresDialer } from '../../packages/control/src/database/postgres-dialer';
import { parsePostgresUrl } from '../../packages/control/src/database/postgres-url';
import { POSTGRES_PASSWORD, queryOnce } from '../support/postgres';
import { scratchDirectory } from '../support/process';
import { eventually } from '../support/valkey';
import { createApiKey, describeWithServers, refusalOf, startNode } from './support/nodes';

const ROUTE = `SELECT CASE WHEN inet_server_addr() IS NULL THEN 'socket' WHEN ssl THEN 'TLS' ELSE 'plain' END AS route
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;
const UNTRUSTED = expect.stringMatching(/self.signed certificate/);
const WRONG_NAME = expect.stringContaining("does not match certificate's altnames");
const NO_TLS = 'The server does not support SSL connections';

/** How the URL connects, or why it does not. */
async function routeOf(url: string, warn: (message: string) => void = () => undefined): Promise<string> {
  try {
    const session = await new PostgresDialer(parsePostgresUrl(url) as URL, warn).connect({});
    return (await session.query(ROUTE).finally(() => session.end())).rows[0].route;
  } catch (error) {
    return (error as Error).message;
  }
}

describeWithServers('PostgreSQL URLs', (servers) => {
  let folder: ReturnType<typeof scratchDirectory>;
  let url: string;
  const file = (name: string) => join(folder.path, name);

  beforeAll(async () => {
    folder = scratchDirectory();
    url = await servers.postgres.createDatabase();
    for (const [name, ip] of Object.entries({ right: '127.0.0.1', misnamed: '127.0.0.9', ebb: '127.0.0.1' })) {
      const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name} -addext subjectAltName=IP:${ip}`;
      const outputs = ['-keyout', file(`${name}.key`), '-out', file(`${name}.pem`)];
      execFileSync('openssl', [...request.split(' '), ...outputs], { stdio: 'pipe' });
    }
  });
  afterAll(() => folder.remove());

  /** With no certificate, it has no TLS. */
  function serve(certificate: string | null, hostRule = 'host all all all scram-sha-256'): Promise<void> {
    const text = (name: string) => readFileSync(file(name), 'utf8');
    return servers.postgres.reconfigure({
      'server.crt': text(`${certificate ?? 'right'}.pem`),
      'server.key': text(`${certificate ?? 'right'}.key`),
      'clients.crt': text('ebb.pem'),
      'postgresql.auto.conf': `ssl = ${certificate ? 'on' : 'off'}\nssl_ca_file = 'clients.crt'\n`,
      'pg_hba.conf': `local all all scram-sha-256\n${hostRule}\n`,
    });
  }

  async function expectRoutes(expected: Record<string, unknown>): Promise<void> {
    const routes: Record<string, string> = {};
    for (const options of Object.keys(expected)) {
      routes[options] = await routeOf(`${url}?${options.replace(/\w+\.(pem|key)/g, file)}`);
    }
    expect(routes).toEqual(expected);
  }

  test('a server with no TLS serves the modes that allow that', async () => {
    await serve(null);
    await expectRoutes({
      '': 'plain',
      'sslmode=disable': 'plain',
      'sslmode=allow': 'plain',
      'sslmode=prefer': 'plain',
      'sslmode=require': NO_TLS,
      'sslmode=verify-ca&sslrootcert=right.pem': NO_TLS,
      'sslmode=verify-full&sslrootcert=right.pem': NO_TLS,
      'sslmode=prefer&sslrootcert=system': NO_TLS,
      'sslrootcert=right.pem': NO_TLS,
    });
  });

  test('each mode checks of a certificate what libpq checks', async () => {
    await serve('right');
    await expectRoutes({
      '': 'TLS',
      'sslmode=disable': 'plain',
      'sslmode=allow': 'plain',
      'sslmode=prefer': 'TLS',
      'sslmode=prefer&sslrootcert=misnamed.pem': 'plain',
      'sslmode=require': 'TLS',
      'sslmode=require&sslrootcert=misnamed.pem': UNTRUSTED,
      'sslmode=require&sslrootcert=system': UNTRUSTED,
      'sslmode=verify-ca': UNTRUSTED,
      'sslmode=verify-ca&sslrootcert=misnamed.pem': UNTRUSTED,
      'sslmode=verify-full': UNTRUSTED,
      'sslmode=verify-full&sslrootcert=right.pem': 'TLS',
      'sslmode=verify-full&sslrootcert=absent.pem': 'the file that sslrootcert names cannot be read (ENOENT)',
    });
    await serve('misnamed');
    await expectRoutes({
      'sslmode=require&sslrootcert=misnamed.pem': 'TLS',
      'sslmode=verify-ca&sslrootcert=misnamed.pem': 'TLS',
      'sslmode=verify-full&sslrootcert=misnamed.pem': WRONG_NAME,
      'sslrootcert=misnamed.pem': WRONG_NAME,
    });
  });

  test("pg's own options keep their meaning, and a misspelt mode verifies", async () => {
    await serve('right');
    await expectRoutes({
      'ssl=0': 'plain',
      'ssl=true': UNTRUSTED,
      'ssl=no-verify': 'TLS',
      'sslmode=no-verify': 'TLS',
      'uselibpqcompat=true&sslmode=require': 'TLS',
      'sslmode=required': UNTRUSTED,
    });
    const warnings: string[] = [];
    const misspelt = `${url}?sslmode=required&sslrootcert=${file('right.pem')}&connect_timeout=soon`;
    expect(await routeOf(misspelt, (message) => warnings.push(message))).toBe('TLS');
    expect(warnings).toEqual([expect.stringMatching(/^connect_timeout/), expect.stringMatching(/^sslmode/)]);
  });

  test('allow and prefer take what pg_hba.conf lets in, and a refusal has every reason', async () => {
    await serve('right', 'hostssl all all all scram-sha-256');
    await expectRoutes({ '': 'TLS', 'sslmode=allow': 'TLS', 'sslmode=disable': expect.stringContaining('pg_hba') });
    expect(await routeOf(url.replace(POSTGRES_PASSWORD, 'wrong'))).toMatch(/^password authentication.*; no pg_hba/);
    await serve('right', 'hostnossl all all all scram-sha-256');
    await expectRoutes({ '': 'plain', 'sslmode=require': expect.stringContaining('pg_hba') });
    await serve('right', 'hostssl all all all cert');
    await expectRoutes({
      'sslmode=require&sslcert=ebb.pem&sslkey=ebb.key': 'TLS',
      'sslmode=require': expect.stringContaining('client certificate'),
    });
  });

  test('a socket directory is read in each of its forms, and needs no TLS', async () => {
    await serve(null, '');
    const { socketDirectory, port } = servers.postgres;
    const user = `ebb:${POSTGRES_PASSWORD}`;
    for (const form of [
      `${user}@/postgres?host=${socketDirectory}&port=${port}`,
      `${user}@:${port}/postgres?host=${socketDirectory}&sslmode=verify-full`,
      `${user}@${encodeURIComponent(socketDirectory)}:${port}/postgres`,
      `/postgres?host=${socketDirectory}&port=${port}&user=ebb&password=${POSTGRES_PASSWORD}`,
      `${user}@:${port}/postgres`,
    ]) {
      expect(await routeOf(`postgresql://${form}`), form).toBe('socket');
    }
    const node = await startNode({
      EBB_DATABASE_URL: `postgresql://${user}@:${port}/postgres?host=${socketDirectory}`,
    });
    expect(await createApiKey(node)).toHaveProperty('secret');
  });

  test('connect_timeout outlasts a server that is slow to answer', async () => {
    await serve(null);
    let letThrough = () => {};
    const mayPass = new Promise<void>((resolve) => {
      letThrough = resolve;
    });
    const gate = createServer(async (client) => {
      client.on('error', () => undefined);
      await mayPass;
      const upstream = connect(servers.postgres.port, '127.0.0.1').on('error', () => undefined);
      client.pipe(upstream).pipe(client);
    }).listen(0, '127.0.0.1');
    await once(gate, 'listening');
    onTestFinished(() => void gate.close());
    const slow = url.replace(`:${servers.postgres.port}/`, `:${(gate.address() as AddressInfo).port}/`);

    const patient = ['60', '0', '99999999999'].map((seconds) => routeOf(`${slow}?connect_timeout=${seconds}`));
    expect(await routeOf(slow)).toBe('timeout expired');
    letThrough();
    expect(await Promise.all(patient)).toEqual(['plain', 'plain', 'plain']);
  });

  test('every connection of a node is encrypted, and follows a server that changes its mind', async () => {
    await serve('right');
    const overSocket = `${url}?host=${servers.postgres.socketDirectory}`;
    const sessions = "FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'ebbcache'";
    expect(await refusalOf({ EBB_DATABASE_URL: `${url}?sslmode=requierd` })).toMatch(
      /taken as verify-full.*self.signed/s,
    );
    const node = await startNode({ EBB_DATABASE_URL: `${url}?sslmode=prefer` });
    expect(await queryOnce(overSocket, `SELECT DISTINCT ssl ${sessions}`)).toEqual([{ ssl: true }]);
    expect(node.stderr()).toBe('');

    await serve(null);
    const holdsLock = "pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')";
    await queryOnce(overSocket, `SELECT pg_terminate_backend(pid) ${sessions} AND NOT ${holdsLock}`);
    await eventually('the node stores a change', () => createApiKey(node));
    expect(await queryOnce(overSocket, `SELECT ssl ${sessions} AND NOT ssl`)).not.toEqual([]);
  });
});
