import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiClient, NamespaceGoneError, NoAnswerError } from '../client/api-client';
import { DemoClient } from './client';
import { BATCH_MS, fillsFor, keysToRead } from './traffic';
import { WORKLOADS, type Workload } from './workloads';

/** Sends traffic until `stop`, one request at a time: a slow server gets less of it, never a backlog. */
export async function runDemo(api: ApiClient, stop: AbortSignal): Promise<void> {
  const demo = new Demo(new DemoClient(api));
  await demo.connect();
  console.log(introduction(api.url));

  const startMs = performance.now();
  while (!stop.aborted && demo.workloads.size > 0) {
    const batchStartMs = performance.now();
    await demo.step((batchStartMs - startMs) / 1000);
    await sleep(Math.max(0, batchStartMs + BATCH_MS - performance.now()));
  }
  console.log(demo.summary());
}

class Demo {
  readonly workloads = new Set(WORKLOADS);
  private readonly totals = { reads: 0, misses: 0, stored: 0, refused: 0 };
  private isOffline = false;

  constructor(private readonly client: DemoClient) {}

  async connect(): Promise<void> {
    for (const { namespace, config } of this.workloads) await this.client.ensureNamespace(namespace, config);
  }

  async step(atSeconds: number): Promise<void> {
    try {
      if (this.isOffline) {
        // The server may have come back with another data directory.
        await this.connect();
        this.isOffline = false;
        console.log('The server is back.');
      }
      for (const workload of this.workloads) await this.sendBatch(workload, atSeconds);
    } catch (error) {
      if (!(error instanceof NoAnswerError)) throw error;
      if (!this.isOffline) console.log('The server stopped answering. Waiting for it.');
      this.isOffline = true;
    }
  }

  summary(): string {
    const { reads, misses, stored, refused } = this.totals;
    const count = (number: number): string => number.toLocaleString('en-US');
    return `Stopped after ${count(reads)} reads (${count(reads - misses)} hits), ${count(stored)} writes and ${count(refused)} refused writes.`;
  }

  private async sendBatch(workload: Workload, atSeconds: number): Promise<void> {
    const { client, totals } = this;
    try {
      const keys = keysToRead(workload, atSeconds, Math.random);
      const missedKeys = await client.findMissing(workload.namespace, keys);
      totals.reads += keys.length;
      totals.misses += missedKeys.length;
      const fills = fillsFor(workload, missedKeys, Math.random);
      const stored = await client.fill(workload.namespace, fills);
      totals.stored += stored;
      totals.refused += fills.length - stored;
    } catch (error) {
      if (!(error instanceof NamespaceGoneError)) throw error;
      this.workloads.delete(workload);
      console.log(`${workload.namespace} was deleted, so it gets no more traffic.`);
    }
  }
}

function introduction(url: string): string {
  const width = Math.max(...WORKLOADS.map(({ namespace }) => namespace.length));
  return [
    `Sending traffic to ${url}/. Open the console there, and try changing a policy or a limit.`,
    '',
    ...WORKLOADS.map(({ namespace, summary }) => `  ${namespace.padEnd(width)}  ${summary}`),
    '',
    'Ctrl-C stops it. The namespaces stay until you delete them.',
  ].join('\n');
}
