// Work is counted rather than timed, so that a command is cut into the same steps on any machine. A unit of work is
// about a microsecond.

const WORK_PER_STEP = 2000;

export const WORK = {
  removal: 4,
  /** Observers decode and hash the key. */
  perRemovedKeyByte: 1 / 64,
  /** Of what tags add to a key's cost, whether they come or go. */
  perAnnotationByte: 1 / 20,
  perEvictionSample: 0.8,
  perWrittenByte: 1 / 512,
  perReadByte: 1 / 2048,
  /** It is decoded, and packed again. */
  perGatheredByte: 1 / 256,
  /** To read or free one. */
  member: 1.5,
  /** To follow a link, or look into a Map. */
  hop: 0.1,
} as const;

/** What the running step of a command may still do. Once it is spent, the command yields at its next chance. */
export class StepBudget {
  /** There is no limit until a command begins one. */
  private workLeft = Number.POSITIVE_INFINITY;

  get isSpent(): boolean {
    return this.workLeft <= 0;
  }

  renew(): void {
    this.workLeft = WORK_PER_STEP;
  }

  /** Until the next `renew`, nothing yields. */
  lift(): void {
    this.workLeft = Number.POSITIVE_INFINITY;
  }

  spend(work: number): void {
    this.workLeft -= work;
  }

  /** A command on many keys adds what an ordinary key takes, for each. So only dear keys cut it into steps. */
  allow(work: number): void {
    this.workLeft += work;
  }
}
