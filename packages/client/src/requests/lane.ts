import type { Call } from './batch.js';

/** The server compiles a document of up to 64 fields. */
const MAX_BATCH_CALLS = 64;
/** At 3 bytes a character, and with its document, a batch fits in the 1 MiB that a browser token may send. */
const MAX_BATCH_CHARACTERS = 300_000;

/** The keys that a call reads or writes. Null stands for any key. */
export type Reach = readonly string[] | null;

export interface QueuedCall extends Call {
  reach: Reach;
  /** Counts up in the order of calling, across both lanes. */
  turn: number;
  /** The turn in the other lane that must end first, or 0. */
  follows: number;
}

/** A queue of reads, or one of writes. It has one batch out at a time, so its calls run in order. */
export class Lane {
  isBusy = false;
  /** Every call of this lane up to this turn has ended. */
  endedTurn = 0;
  private readonly queue: QueuedCall[] = [];
  private lastTurn = 0;
  private lastTurnOnAnyKey = 0;
  private readonly lastTurnByKey = new Map<string, number>();

  get length(): number {
    return this.queue.length;
  }

  /** The turn of the last unended call that shares a key with `reach`, or 0. */
  lastTurnTouching(reach: Reach): number {
    let turn = reach ? this.lastTurnOnAnyKey : this.lastTurn;
    for (const key of reach ?? []) turn = Math.max(turn, this.lastTurnByKey.get(key) ?? 0);
    return turn > this.endedTurn ? turn : 0;
  }

  add(call: QueuedCall): void {
    this.queue.push(call);
    this.lastTurn = call.turn;
    if (!call.reach) this.lastTurnOnAnyKey = call.turn;
    for (const key of call.reach ?? []) this.lastTurnByKey.set(key, call.turn);
  }

  /** The calls at the front that may go now. One that is too large to share a request goes alone. */
  take(other: Lane): QueuedCall[] {
    let count = 0;
    let characters = 0;
    for (const { field, follows } of this.queue) {
      for (const { json } of field.args) characters += json.length;
      const isFull = count === MAX_BATCH_CALLS || (count > 0 && characters > MAX_BATCH_CHARACTERS);
      if (isFull || follows > other.endedTurn) break;
      count++;
    }
    return this.queue.splice(0, count);
  }

  end(calls: QueuedCall[]): void {
    for (const { reach, turn } of calls) {
      this.endedTurn = turn;
      for (const key of reach ?? []) if (this.lastTurnByKey.get(key) === turn) this.lastTurnByKey.delete(key);
    }
  }
}
