import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { POSTGRES_FOLDER, POSTGRES_MISSING, startPostgres, type TestPostgres } from '../../support/postgres';
import { runCommand, scratchDirectory } from '../../support/process';
import { describeWith } from '../../support/requirements';
import { type Answer, startServer, TEST_TOKEN, type TestServer } from '../../support/server';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../../support/valkey';

export type Variables = Record<string, string | undefined>;

export interface Servers {
  /** There once the tests run. */
  postgres: TestPostgres;
  valkeyProgram: string;
  /** It lasts until the test ends. */
  startBackend(args?: string[], password?: string): Promise<TestValkey>;
}

/** A suite with a PostgreSQL of its own. */
export function describeWithServers(title: string, suite: (servers: Servers) => void): void {
  const found = POSTGRES_FOLDER && VALKEY_PROGRAM ? [POSTGRES_FOLDER, VALKEY_PROGRAM] : undefined;
  describeWith(title, found, POSTGRES_FOLDER ? VALKEY_MISSING : POSTGRES_MISSING, ([folder, valkeyProgram]) => {
    let postgres: TestPostgres;
    beforeAll(async () => {
      postgres = await startPostgres(folder);
    });
    afterAll(() => postgres?.stop());
    suite({
      get postgres() {
        return postgres;
      },
      valkeyProgram,
      async startBackend(args = [], password = undefined) {
        const allArgs = password ? [...args, '--requirepass', password] : args;
        const backend = await startValkey(valkeyProgram, allArgs, undefined, { password });
        onTestFinished(backend.stop);
        return backend;
      },
    });
  });
}

export function scratch(): string {
  const { path, remove } = scratchDirectory();
  onTestFinished(remove);
  return path;
}

/** It and its data directory last until the test ends. */
export async function startNode(env: Variables, dataDir = scratch()): Promise<TestServer> {
  const node = await startServer({ env, dataDir });
  onTestFinished(async () => void (await node.stop('SIGKILL')));
  return node;
}

export const startPair = (env: Variables) => Promise.all([startNode(env), startNode(env)]);

/** The standard error of a start that must fail. */
export async function refusalOf(env: Variables, dataDir = scratch()): Promise<string> {
  const args = ['serve', '--port', '0', '--data-dir', dataDir];
  const { code, stdout, stderr } = await runCommand(args, { EBB_ADMIN_TOKEN: TEST_TOKEN, ...env });
  if (code !== 1 || stdout !== '') throw new Error(`It ended with ${code}: ${stdout}${stderr}`);
  return stderr;
}

export async function sendAs({ url }: TestServer, secret: string, query: string): Promise<Answer> {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query }),
  });
  return (await response.json()) as Answer;
}

export const errorOf = ({ errors }: Answer) => errors && `${errors[0].extensions?.code}: ${errors[0].message}`;

export const attach = (name: string, backend: string) =>
  `mutation { createNamespace(name: "${name}", backend: "${backend}") { id } }`;

export const configure = (name: string, config: string) =>
  `mutation { configureNamespace(name: "${name}", config: { ${config} }) { id } }`;

export const configOf = async (node: TestServer, name: string, fields: string) =>
  (await node.data(`{ namespace(name: "${name}") { config { ${fields} } } }`)).namespace.config;

export const namesOn = async (node: TestServer): Promise<string[]> =>
  (await node.data('{ namespaces { name } }')).namespaces.map(({ name }: { name: string }) => name);

export async function createApiKey(node: TestServer): Promise<{ id: string; secret: string }> {
  const { made } = await node.data(
    'mutation { made: createApiKey(name: "app", access: WRITE) { secret apiKey { id } } }',
  );
  return { id: made.apiKey.id, secret: made.secret };
}

/** It reads the namespace. */
export async function createToken(node: TestServer, secret: string, namespace: string): Promise<string> {
  const query = `mutation { createToken(grants: [{ namespace: "${namespace}" }]) { token } }`;
  return (await sendAs(node, secret, query)).data.createToken.token;
}

/** Two nodes that both serve the namespace "shared" from one standalone backend. */
export async function startSharedPair({ postgres, startBackend }: Servers) {
  const backend = await startBackend();
  const env = { EBB_DATABASE_URL: await postgres.createDatabase(), EBB_BACKENDS: `big=${backend.url}` };
  const a = await startNode(env);
  await a.data(attach('shared', 'big'));
  return { a, b: await startNode(env), backend, env };
}
