import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { inspectBackend } from '@ebbcache/store';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { freePort, scratchDirectory } from '../support/process';
import { describeWith, findProgram } from '../support/requirements';
import { eventually, startValkey, type TestValkey, VALKEY_PROGRAM } from '../support/valkey';
import { hostAt, openStore, ownValkey, ready, UNAVAILABLE } from './support/stores';

const MISSING = 'It needs openssl, and valkey-server or redis-server, on PATH.';

describeWith('TLS and passwords', findProgram('openssl') && VALKEY_PROGRAM, MISSING, (program) => {
  let scratch: ReturnType<typeof scratchDirectory>;
  let valkey: TestValkey;
  let tlsPort: number;
  const file = (name: string) => join(scratch.path, name);

  /** The arguments of a server whose own certificate, for one address, is NAME.pem. */
  function tlsArguments(name: string, address: string, port: number): string[] {
    const [key, certificate] = [file(`${name}.key`), file(`${name}.pem`)];
    const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${name} -addext subjectAltName=${address}`;
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'pipe' });
    return ['--tls-port', `${port}`, '--tls-cert-file', certificate, '--tls-key-file', key, '--tls-auth-clients', 'no'];
  }

  /** Opens a store that must be refused, and gives all that it says. */
  async function refusalAt(url: string): Promise<string> {
    const { store, logged } = await openStore(url);
    const errors = await Promise.all(
      [store.get('k'), inspectBackend(hostAt(url))].map((call) => call.catch((error: Error) => error)),
    );
    expect(errors).toMatchObject([UNAVAILABLE, UNAVAILABLE]);
    const said = inspect([errors, store.status(), logged], { depth: null, showHidden: true });
    expect(said).not.toContain('secret');
    return said;
  }

  beforeAll(async () => {
    scratch = scratchDirectory();
    tlsPort = await freePort();
    const users = ['--requirepass', 'secret-one', '--user', 'app', 'on', '>secret/@two', '~*', '+@all'];
    const args = [...tlsArguments('server', 'IP:127.0.0.1', tlsPort), ...users];
    valkey = await startValkey(program, args, undefined, { password: 'secret-one' });
  });
  afterAll(async () => {
    await valkey?.stop();
    scratch.remove();
  });

  test.each([':secret-one', 'app:secret%2F%40two'])('lets %s in over TLS', async (credential) => {
    const { store } = await openStore(`valkeys://${credential}@127.0.0.1:${tlsPort}?ca=${file('server.pem')}`);
    await store.set('k', credential);
    expect(await valkey.client.get('k')).toBe(credential);
  });

  test('names a wrong or missing password as the cause', async () => {
    expect(await refusalAt(`redis://:secret-wrong@127.0.0.1:${valkey.port}`)).toContain(
      'refuses the user or the password',
    );
    expect(await refusalAt(valkey.url)).toContain('NOAUTH');
  });

  test('does not pass on a reply that quotes the password', async () => {
    const { port } = await ownValkey(program, ['--rename-command', 'AUTH', '']);
    expect(await refusalAt(`redis://:secret-one@127.0.0.1:${port}`)).toContain('refuses the user or the password');
  });

  test('refuses a certificate that is not trusted, or is for another host', async () => {
    expect(await refusalAt(`rediss://:secret-one@127.0.0.1:${tlsPort}`)).toContain('SELF_SIGNED_CERT');
    const port = await freePort();
    await ownValkey(program, tlsArguments('other', 'IP:127.0.0.2', port));
    expect(await refusalAt(`rediss://127.0.0.1:${port}?ca=${file('other.pem')}`)).toContain('ALTNAME_INVALID');
  });

  test('finds the nodes of a Cluster by their TLS ports', async () => {
    const [port, busPort] = [await freePort(), await freePort()];
    const cluster = ['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`, '--tls-cluster', 'yes'];
    const args = [...tlsArguments('node', 'IP:127.0.0.1', port), '--tls-ca-cert-file', file('node.pem'), ...cluster];
    const node = await ownValkey(program, [...args, '--requirepass', 'secret-one'], undefined, {
      password: 'secret-one',
    });
    await node.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    const { store } = await openStore(`rediss://:secret-one@127.0.0.1:${port}?ca=${file('node.pem')}`);
    await ready(store);
    expect(await store.incr('n', 2)).toBe(2);
  });

  test('takes a certificate for the hostname that a node announces, though it is dialled by its IP address', async () => {
    const nodes = [];
    for (const hostname of ['localhost', 'second.test']) {
      const [port, busPort] = [await freePort(), await freePort()];
      const args = [
        ...['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`, '--cluster-announce-hostname', hostname],
        ...tlsArguments(hostname, `DNS:${hostname}`, port),
      ];
      nodes.push({ port, busPort, server: await ownValkey(program, args), pem: readFileSync(file(`${hostname}.pem`)) });
    }
    const [first, second] = nodes;
    await first.server.client.call('CLUSTER', 'MEET', '127.0.0.1', second.server.port, second.busPort);
    await second.server.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    writeFileSync(file('both.pem'), Buffer.concat([first.pem, second.pem]));
    const { store } = await openStore(`rediss://localhost:${first.port}?ca=${file('both.pem')}`);
    await eventually('it takes a write', () => store.set('k', 'v'));
    expect(await second.server.client.get('k')).toBe('v');
  });
});
