import { inRounds } from '../rounds';
import type { Router } from '../transport/router';

/** Calls `send` for the items in groups of one slot, a round at a time, so that other commands get in between. */
export async function forEachSlot<T>(
  router: Router,
  items: readonly T[],
  keyOf: (item: T) => string,
  send: (group: T[]) => Promise<unknown>,
): Promise<void> {
  for (const round of inRounds(items, (item) => keyOf(item).length)) {
    await Promise.all(router.groupItemsBySlot(round, keyOf).map(send));
  }
}
