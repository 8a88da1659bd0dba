import { setTimeout } from 'node:timers/promises';
import type { Answer, TestServer } from '../../support/server';
import { eventually } from '../../support/valkey';
import { errorOf } from './nodes';

const PAUSE_MS = 10;

/**
 * One caller for each key writes rising versions through one node, and reads them back through the other. A read must
 * give a version from the last that was answered to the last that was sent.
 */
export class Traffic {
  readonly wrongAnswers: string[] = [];
  checkedCount = 0;
  refusedCount = 0;
  /** Those that may fail to answer. */
  readonly killed = new Set<TestServer>();
  private readonly checkedRounds: Map<string, number>;
  private readonly callers: Promise<void>[];
  private readonly writes = new Set<Promise<unknown>>();
  private pause: Promise<unknown> | undefined;
  private isStopped = false;

  constructor(
    readonly nodes: TestServer[],
    private readonly namespace: string,
    keys: string[],
  ) {
    this.checkedRounds = new Map(keys.map((key) => [key, 0]));
    this.callers = keys.map((key) => this.call(key));
  }

  /** Resolves when every key has been written and read back this many more times. */
  flows(rounds: number): Promise<void> {
    const goals = [...this.checkedRounds].map(([key, count]) => [key, count + rounds] as const);
    const isReached = () => goals.every(([key, goal]) => (this.checkedRounds.get(key) ?? 0) >= goal);
    return eventually('traffic flows on every key', isReached, 60_000);
  }

  /** Reads go on meanwhile. */
  async betweenWrites(task: () => Promise<void>): Promise<void> {
    this.pause = Promise.all(this.writes).then(task);
    await this.pause;
    this.pause = undefined;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all(this.callers);
  }

  private async call(key: string): Promise<void> {
    const where = `namespace: "${this.namespace}", key: "${key}"`;
    let [answeredVersion, sentVersion] = [0, 0];
    for (let round = 0; !this.isStopped; round++) {
      await setTimeout(PAUSE_MS);
      let isWritten = false;
      if (!this.pause) {
        const write = this.send(round, `mutation { set(${where}, value: "${key}=${++sentVersion}") }`);
        this.writes.add(write);
        isWritten = (await write)?.set === true;
        this.writes.delete(write);
      }
      if (isWritten) answeredVersion = sentVersion;
      const read = await this.send(round + 1, `{ get(${where}) }`);
      if (!read) continue;
      const [readKey, version] = (read.get ?? `${key}=0`).split('=');
      if (readKey !== key || !(Number(version) >= answeredVersion && Number(version) <= sentVersion)) {
        this.wrongAnswers.push(`${key} read as ${read.get}, and not as ${answeredVersion} to ${sentVersion}`);
      }
      this.checkedCount++;
      if (isWritten) this.checkedRounds.set(key, (this.checkedRounds.get(key) ?? 0) + 1);
    }
  }

  /** As a load balancer does, it passes over a node that is known to be dead. Undefined if it was refused. */
  private async send(turn: number, query: string): Promise<Answer['data']> {
    const alive = this.nodes.filter(({ child }) => child.signalCode === null);
    const node = alive[turn % alive.length];
    const answer = await node.send(query).catch((error) => {
      if (!this.killed.has(node)) this.wrongAnswers.push(`${query} failed: ${error}`);
    });
    if (answer && !answer.errors) return answer.data;
    const refusal = answer && errorOf(answer);
    if (refusal && !refusal.startsWith('BACKEND_UNAVAILABLE')) this.wrongAnswers.push(`${query} gave ${refusal}`);
    this.refusedCount++;
    return undefined;
  }
}
