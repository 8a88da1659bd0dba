import type { Runtime } from './runtime';
import type { StoreStatus } from './status';

const POLL_MS = 50;
const MAX_POLLS = 100;

/** A backend's store starts within 2 s, connected or not. This gives it some seconds more, and never rejects. */
export async function untilReady(status: () => Pick<StoreStatus, 'state'>, runtime: Runtime): Promise<void> {
  for (let polls = 0; polls < MAX_POLLS && status().state !== 'READY'; polls++) {
    await new Promise<void>((resolve) => runtime.after(POLL_MS, resolve));
  }
}
