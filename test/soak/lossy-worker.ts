import type { Random } from '@ebbcache/engine';
import { drawOperation, KIND_NAMES, type Operation, type Protocol, removal, type Value } from './operations';

/** Sends the operations together, and returns their answers. Rejects with `Lost` if their fate is unknown. */
export type Send = (operations: Operation[], isAtomic: boolean) => Promise<unknown[]>;

export interface Sender {
  protocol: Protocol;
  send: Send;
}

export class Lost extends Error {}
export class WrongAnswer extends Error {}

interface State {
  value: Value | undefined;
  /** It must be gone after this. */
  latestDeadlineMs: number;
}

const KEYS_OF_EACH_KIND = 3000;
const MAX_OPERATIONS_AT_ONCE = 4;
/** Writes whose answers do not show whether the key was there each add one. */
const MAX_POSSIBLE_STATES = 8;
const MISSING: State = { value: undefined, latestDeadlineMs: Number.POSITIVE_INFINITY };

/** Owns some keys of a namespace that evicts, expires and may start empty. A value may be missing, and never wrong. */
export class LossyWorker {
  hits = 0;
  /** What each key may hold, going by the answers so far. It may also be missing. */
  private readonly states = new Map<string, State[]>();
  /** A key whose last operations got no answer, or that may hold too many things to follow. */
  private uncertainKey: string | undefined;
  private serial = 0;

  constructor(
    /** Each step takes one of them, so what one protocol writes another reads. */
    private readonly senders: readonly Sender[],
    private readonly prefix: string,
    private readonly random: Random,
    private readonly mayLoseTags = false,
  ) {}

  /** Returns how many answers it has checked. */
  async step(): Promise<number> {
    const { random, senders, mayLoseTags } = this;
    const { protocol, send } = senders[Math.floor(random() * senders.length)];
    if (this.uncertainKey) return this.forget(this.uncertainKey, send);
    const kind = KIND_NAMES[Math.floor(random() * KIND_NAMES.length)];
    const key = `${this.prefix}${kind}:${Math.floor(KEYS_OF_EACH_KIND ** random())}`;
    let possible = this.states.get(key) ?? [];
    const operations = Array.from({ length: Math.ceil(MAX_OPERATIONS_AT_ONCE * random() ** 4) || 1 }, () =>
      drawOperation(kind, protocol, { key, random, serial: this.serial++, lastSeen: possible[0]?.value, mayLoseTags }),
    );
    const sentAtMs = Date.now();
    this.uncertainKey = key;
    const answers = await send(operations, random() < 0.2);

    possible = possible.filter(({ latestDeadlineMs }) => sentAtMs <= latestDeadlineMs);
    for (const [index, operation] of operations.entries()) possible = this.follow(possible, operation, answers[index]);
    if (possible.length > 0) this.states.set(key, possible);
    else this.states.delete(key);
    if (possible.length <= MAX_POSSIBLE_STATES) this.uncertainKey = undefined;
    return answers.length;
  }

  /** The states after the operation, from those that give this answer. So a key seen missing must not come back. */
  private follow(possible: State[], operation: Operation, answer: unknown): State[] {
    const found = plain(answer);
    const fitting = [...possible, MISSING]
      .map((before) => ({ before, effect: operation.apply(before.value) }))
      .filter(({ effect }) => plain(effect.answer) === found);
    if (fitting.length === 0) {
      const [sent, held] = [operation.graphql ?? operation.redis, possible].map((part) => JSON.stringify(part));
      throw new WrongAnswer(`${sent.slice(0, 200)} gave ${found.slice(0, 200)}, on one of ${held.slice(0, 1000)}`);
    }
    if (fitting.every(({ before }) => before !== MISSING)) this.hits++;
    const after = fitting.flatMap(({ before, effect: { value = before.value, ttlMs } }): State[] => {
      if (value == null || (typeof value === 'object' && Object.keys(value).length === 0)) return [];
      if (ttlMs === undefined) return [{ ...before, value }];
      return [{ value, latestDeadlineMs: ttlMs === null ? Number.POSITIVE_INFINITY : Date.now() + ttlMs }];
    });
    return after.length < 2 ? after : [...new Map(after.map((state) => [JSON.stringify(state), state])).values()];
  }

  private async forget(key: string, send: Send): Promise<number> {
    await send([removal(key)], false);
    this.states.delete(key);
    this.uncertainKey = undefined;
    return 0;
  }
}

/** The same text for an answer of either protocol. */
function plain(answer: unknown): string {
  if (answer === true || answer === 'OK') return '1';
  if (answer === false) return '0';
  if (typeof answer !== 'object' || answer === null) return String(answer);
  return Object.values(answer).map(plain).join('|');
}
