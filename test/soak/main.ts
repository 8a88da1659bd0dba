import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { seededRandom } from '@ebbcache/engine';
import { SETTINGS } from '@ebbcache/store';
import { Command } from 'commander';
import { wholeNumber } from '../../apps/server/src/cli/options';
import { whole } from '../bench/report';
import { type Contents, readContents } from '../persistence/support/contents';
import { clientOf, createNamespace } from '../persistence/support/namespace-client';
import { RandomWrites } from '../persistence/support/random-writes';
import { freePort, scratchDirectory } from '../support/process';
import { startServer, type TestServer } from '../support/server';
import { startValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { LossyWorker, Lost, WrongAnswer } from './lossy-worker';
import { overHttp, overRedis, overSocket } from './transports';
import { Vitals } from './vitals';

const LOSSY = { warm: 'WARM_RESTART', logged: 'AOF' };
const ON_BACKEND = 'remote';
const WORKERS_PER_NAMESPACE = 4;
/** The rest of the time one process runs on, so that a leak has time to show. */
const SHARE_WITH_KILLS = 0.4;
const SAMPLES = 120;

const { seconds, seed } = new Command('npm run soak --')
  .description('run mixed load with settings changes, saves, reconnects and kills, and check every answer')
  .option('--seconds <count>', 'how long', wholeNumber(10, 7 * 86_400), 1200)
  .option('--seed <number>', 'for the choice of operations', wholeNumber(0, 2 ** 32 - 1), 1)
  .parse()
  .opts<{ seconds: number; seed: number }>();

const random = seededRandom(seed);
const pick = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)];
const scratch = scratchDirectory();
const [port, respPort] = [await freePort(), await freePort()];
const valkey = VALKEY_PROGRAM
  ? await startValkey(VALKEY_PROGRAM, ['--maxmemory', '6mb', '--maxmemory-policy', 'allkeys-lru'])
  : undefined;
if (!valkey) console.log(`No namespace is on a backend: ${VALKEY_MISSING}`);
const env = { EBB_RESP_PORT: String(respPort), EBB_BACKENDS: valkey && `big=${valkey.url}` };
const options = { dataDir: scratch.path, port, env };
const vitals = new Vitals();
const totals = {
  answers: 0,
  hits: 0,
  'exact checks': 0,
  'settings changes': 0,
  saves: 0,
  reconnects: 0,
  kills: 0,
  'clean stops': 0,
};
let server: TestServer = await startServer(options);
/** Counts the stops that have begun. While it is odd, the server is away. */
let era = 0;
let isOver = false;

/** Repeats a task until the end. A failure counts only if the server was there throughout. */
async function keepDoing(task: () => Promise<unknown>, pauseMs: number): Promise<void> {
  for (; !isOver; await setTimeout(era % 2 === 1 ? 50 : pauseMs)) {
    const eraBefore = era;
    if (era % 2 === 1) continue;
    await task().catch((error) => {
      if (error instanceof WrongAnswer || (era === eraBefore && !(error instanceof Lost))) throw error;
    });
  }
}

function lossyTraffic(namespace: string, index: number): Promise<void> {
  const prefix = `w${index}:`;
  const graphql = index % 2 === 0 ? overHttp(port, namespace) : overSocket(port, namespace, prefix);
  const transports = [graphql, overRedis(respPort, namespace)];
  const worker = new LossyWorker(transports, prefix, seededRandom(seed + index), namespace === ON_BACKEND);
  async function burst(): Promise<void> {
    for (let step = 0; step < 5; step++) {
      const startMs = performance.now();
      const answers = await worker.step();
      vitals.latenciesNs.record(Math.ceil((performance.now() - startMs) * 1e6));
      totals.answers += answers;
    }
    if (random() > 0.002) return;
    pick(transports).drop();
    totals.reconnects++;
  }
  return keepDoing(burst, 5).finally(() => {
    totals.hits += worker.hits;
    for (const transport of transports) transport.drop();
  });
}

/** Under AOF with no eviction, nothing may be missing either. */
function exactTraffic(): Promise<void> {
  const writes = new RandomWrites(seededRandom(seed), '', true);
  let possible: Contents[] = [{}];
  return keepDoing(async () => {
    const client = clientOf(server, 'exact');
    const found = await readContents(client, '*');
    if (!possible.some((contents) => isDeepStrictEqual(contents, found)))
      throw new WrongAnswer('The log lost or changed a write.');
    totals['exact checks']++;
    possible = [found];
    for (let count = 0; count < 10; count++) {
      const { field, args, outcome, expiringKey } = writes.next(possible[0]);
      possible = [possible[0], outcome];
      await client.write(field, args);
      possible = [outcome];
      if (expiringKey) await setTimeout(3);
    }
  }, 100);
}

async function operate(): Promise<void> {
  const name = pick(Object.keys(LOSSY));
  const policies = Object.keys(SETTINGS.policy.choices).filter(
    (policy) => policy.startsWith('ALLKEYS') || random() < 0.2,
  );
  const policy = pick(policies);
  await clientOf(server, name).configure({
    policy,
    weighCost: policy === 'ALLKEYS_ADAPTIVE' && random() < 0.5,
    maxmemory: pick(['1mb', '2mb', '4mb', '8mb']),
    expiry: pick(['SAMPLED', 'TIMER', 'LAZY']),
    fsync: pick(['ALWAYS', 'EVERYSEC', 'NO']),
    hz: pick([1, 10, 100]),
    activeDefrag: random() < 0.8,
    whatIf: random() < 0.8,
  });
  totals['settings changes']++;
  await clientOf(server, pick(['logged', 'exact'])).write('save');
  totals.saves++;
  await server.data(
    '{ namespaces { advice { code } whatIf { sampledReads } history(from: "2000-01-01T00:00:00Z") { hits } } }',
  );
}

async function restart(): Promise<void> {
  const signal = (totals.kills + totals['clean stops']) % 3 === 2 ? 'SIGTERM' : 'SIGKILL';
  era++;
  const code = await server.stop(signal);
  if (signal === 'SIGTERM' && code !== 0) throw new Error(`The server did not stop cleanly: ${server.stderr()}`);
  totals[signal === 'SIGKILL' ? 'kills' : 'clean stops']++;
  server = await startServer(options);
  era++;
}

async function conduct(): Promise<void> {
  const killsUntilMs = Date.now() + SHARE_WITH_KILLS * seconds * 1000;
  while (Date.now() < killsUntilMs)
    await setTimeout(Math.min(30, seconds / 10) * 1000 * (0.2 + random())).then(restart);
  for (let sample = 0; sample < SAMPLES; sample++) {
    await setTimeout(((1 - SHARE_WITH_KILLS) * seconds * 1000) / SAMPLES);
    await vitals.sample(Number(server.child.pid));
  }
  isOver = true;
}

try {
  for (const [name, persistence] of Object.entries(LOSSY))
    await createNamespace(server, name, { persistence, maxmemory: '4mb' });
  await createNamespace(server, 'exact', { persistence: 'AOF', policy: 'NOEVICTION' });
  if (valkey) await server.data(`mutation { createNamespace(name: "${ON_BACKEND}", backend: "big") { id } }`);
  const workers = [...Object.keys(LOSSY), ...(valkey ? [ON_BACKEND] : [])].flatMap((name) =>
    Array.from({ length: WORKERS_PER_NAMESPACE }, (_, index) => lossyTraffic(name, index)),
  );
  await Promise.all([...workers, exactTraffic(), keepDoing(operate, 2000), conduct()]);
  const { table, risen } = vitals.report();
  console.log(
    `No wrong answer in ${seconds} s: ${Object.entries(totals)
      .map(([name, count]) => `${whole(count)} ${name}`)
      .join(', ')}.`,
  );
  console.log(`\n${table}\n\n${risen.length === 0 ? 'All stayed flat.' : `NOT FLAT: ${risen.join('; ')}.`}`);
  if (server.stderr().includes('"level":50')) throw new Error(`The server logged a fault: ${server.stderr()}`);
  process.exitCode = Number(risen.length > 0);
} catch (error) {
  console.error(`error: ${(error as Error).stack}\n${server.stderr()}`);
  process.exitCode = 1;
} finally {
  await server.stop('SIGKILL');
  await valkey?.stop();
  scratch.remove();
  process.exit();
}
