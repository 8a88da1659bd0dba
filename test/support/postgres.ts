import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { freePort, scratchDirectory } from './process';
import { findProgram } from './requirements';
import { eventually } from './valkey';

const DEBIAN_FOLDER = '/usr/lib/postgresql';

function findPostgres(): string | undefined {
  const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a)) : [];
  const programs = [...versions.map((version) => join(DEBIAN_FOLDER, version, 'bin/initdb')), findProgram('initdb')];
  const initdb = programs.find((path) => path && existsSync(path));
  return initdb && dirname(realpathSync(initdb));
}

/** The folder of its programs. */
export const POSTGRES_FOLDER = findPostgres();
export const POSTGRES_MISSING = `PostgreSQL's initdb is neither under ${DEBIAN_FOLDER} nor on PATH.`;
export const POSTGRES_PASSWORD = 'pg-s3cret-for-tests';

export type TestPostgres = Awaited<ReturnType<typeof startPostgres>>;

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: idOf('-u'), gid: idOf('-g') };
}

export async function connectTo(url: string): Promise<pg.Client> {
  // Tests kill the server. A query that this fails still rejects.
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return client;
}

export async function queryOnce(url: string, sql: string): Promise<pg.QueryResultRow[]> {
  const client = await connectTo(url);
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Runs a PostgreSQL of its own, in a scratch folder and on loopback, which asks for a password. */
export async function startPostgres(folder: string) {
  const scratch = scratchDirectory();
  const user = unprivilegedUser();
  if (user) chownSync(scratch.path, user.uid, user.gid);
  const options = { ...user, cwd: scratch.path, env: { LC_ALL: 'C' } };
  writeFileSync(join(scratch.path, 'password'), POSTGRES_PASSWORD);
  const initArgs = ['-D', 'data', '-U', 'ebb', '-E', 'UTF8', '--auth=scram-sha-256', '--pwfile=password', '--no-sync'];
  execFileSync(join(folder, 'initdb'), initArgs, options);

  const port = await freePort();
  const urlOf = (database: string) => `postgresql://ebb:${POSTGRES_PASSWORD}@127.0.0.1:${port}/${database}`;
  let databaseCount = 0;
  let hungPids: number[] = [];

  async function run() {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', `${scratch.path},/tmp`, '-c', 'fsync=off'];
    const child = spawn(join(folder, 'postgres'), args, { ...options, stdio: 'ignore' });
    const exited = once(child, 'exit');
    await eventually('PostgreSQL answers', () => queryOnce(urlOf('postgres'), 'SELECT 1'));
    return { child, exited };
  }
  let current = await run();

  function signalHung(signal: NodeJS.Signals): void {
    for (const pid of hungPids) {
      try {
        process.kill(pid, signal);
      } catch {
        // Its client has left meanwhile.
      }
    }
  }

  function resume(): void {
    signalHung('SIGCONT');
    hungPids = [];
    current.child.kill('SIGCONT');
  }

  /** Ends it with no checkpoint, as a crash does. SIGKILL would leave its other processes behind. */
  async function kill(): Promise<void> {
    resume();
    current.child.kill('SIGQUIT');
    await current.exited;
  }

  return {
    port,
    /** It has a socket here, and one where psql looks by default. */
    socketDirectory: scratch.path,
    /** Writes files into its data directory, such as pg_hba.conf, and waits until it has read them. */
    async reconfigure(files: Record<string, string>): Promise<void> {
      const overSocket = `${urlOf('postgres')}?host=${scratch.path}`;
      const loadedAt = async () => (await queryOnce(overSocket, 'SELECT pg_conf_load_time()::text AS at'))[0].at;
      const before = await loadedAt();
      for (const [name, text] of Object.entries(files)) {
        const file = join(scratch.path, 'data', name);
        writeFileSync(file, text, { mode: 0o600 });
        if (user) chownSync(file, user.uid, user.gid);
      }
      current.child.kill('SIGHUP');
      await eventually('PostgreSQL has read its configuration', async () => (await loadedAt()) !== before);
    },
    /** The URL of a new, empty database. */
    async createDatabase(): Promise<string> {
      const name = `test_${++databaseCount}`;
      await queryOnce(urlOf('postgres'), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    kill,
    /** On the same port, with its data. */
    async restart(): Promise<void> {
      await kill();
      current = await run();
    },
    /** Its sockets stay open, and nothing answers. */
    async hang(): Promise<void> {
      const client = await connectTo(urlOf('postgres'));
      current.child.kill('SIGSTOP');
      const { rows } = await client.query('SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()');
      hungPids = rows.map(({ pid }) => pid);
      signalHung('SIGSTOP');
      void client.end();
    },
    resume,
    async stop(): Promise<void> {
      await kill();
      scratch.remove();
    },
  };
}
