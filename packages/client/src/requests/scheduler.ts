import { EbbcacheError } from '../errors.js';
import { isAtomic, sendBatch, type Work } from './batch.js';
import { CallQueue, type QueuedCall, type Reach } from './call-queue.js';
import type { Field } from './document.js';
import { type Http, timedOut } from './http.js';

const MAX_QUEUED_CALLS = 50_000;

/**
 * Batches calls without changing what they see. GraphQL cannot mix queries with mutations, so reads and writes each
 * have a queue, and a call waits for those in the other queue that came before it and share a key with it.
 */
export class Scheduler {
  private readonly reads = new CallQueue();
  private readonly writes = new CallQueue();
  private lastSequence = 0;
  private isFlushDue = false;

  constructor(
    private readonly http: Http,
    private readonly timeoutMs: number,
  ) {}

  isWriting(reach: Reach): boolean {
    return this.writes.lastSequenceTouching(reach) > 0;
  }

  /** `isMutation` picks the queue. A read may travel as a mutation, and then `changesNothing`. */
  enqueue<Result>(work: Work, reach: Reach, isMutation: boolean, changesNothing = !isMutation): Promise<Result> {
    const [queue, other] = isMutation ? [this.writes, this.reads] : [this.reads, this.writes];
    return new Promise((resolve, reject) => {
      if (queue.length >= MAX_QUEUED_CALLS) {
        throw new EbbcacheError('QUEUE_FULL', `${MAX_QUEUED_CALLS} calls are already waiting to be sent.`);
      }
      const timer = setTimeout(() => call.reject(timedOut(this.timeoutMs, call.isSent === true)), this.timeoutMs);
      const settle = (): void => {
        call.isSettled = true;
        clearTimeout(timer);
      };
      const call: QueuedCall = {
        work,
        reach,
        sequence: ++this.lastSequence,
        follows: other.lastSequenceTouching(reach),
        resolve(value) {
          settle();
          // The caller goes on before the batch is wound up, and must not find its own write still pending.
          if (isMutation) queue.endedSequence = call.sequence;
          resolve(value as Result);
        },
        reject(error) {
          settle();
          reject(changesNothing ? asHarmless(error as EbbcacheError) : error);
        },
      };
      queue.add(call);
      this.flushSoon();
    });
  }

  /** For a mutation that waits on the server, and would hold up its queue. */
  sendAlone<Result>(field: Field, waitMs: number): Promise<Result> {
    return new Promise((resolve, reject) => {
      const call = { work: field, resolve: (value: unknown) => resolve(value as Result), reject };
      void sendBatch(this.http, [call], true, waitMs + this.timeoutMs);
    });
  }

  private flushSoon(): void {
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    queueMicrotask(() => {
      this.isFlushDue = false;
      void this.flush(this.reads, this.writes);
      void this.flush(this.writes, this.reads);
    });
  }

  private async flush(queue: CallQueue, other: CallQueue): Promise<void> {
    const calls = queue.isBusy ? [] : queue.take(other);
    if (calls.length === 0) return;
    const isWrite = queue === this.writes;
    queue.isBusy = true;
    // Reads in any order give the same answers, and in one order they repeat more documents.
    await sendBatch(this.http, isWrite ? calls : [...calls].sort(byName), isWrite, this.timeoutMs);
    queue.isBusy = false;
    queue.end(calls);
    this.flushSoon();
  }
}

const nameOf = ({ work }: QueuedCall): string => (isAtomic(work) ? '' : work.name);
const byName = (a: QueuedCall, b: QueuedCall): number => +(nameOf(a) > nameOf(b)) - +(nameOf(a) < nameOf(b));

function asHarmless(error: EbbcacheError): EbbcacheError {
  return error.mayHaveApplied ? new EbbcacheError(error.code, error.message, { cause: error.cause }) : error;
}
