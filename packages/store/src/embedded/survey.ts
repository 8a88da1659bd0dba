import type { KeyInfo } from '@ebbcache/commands';
import { describeKey, type Keyspace } from '@ebbcache/engine';
import { type KeySurvey, Surveyor } from '@ebbcache/insight';
import type { Scheduler } from './scheduler';

const KEYS_PER_STEP = 512;

/** Walks down every slot in the background. A key that moves meanwhile may count twice, and none is missed. */
export async function surveyKeys(keyspace: Keyspace, scheduler: Scheduler): Promise<KeySurvey> {
  keyspace.advanceTime();
  const surveyor = new Surveyor(keyspace.time.nowMs);
  let slot = keyspace.table.count;
  const describe = (): KeyInfo => describeKey(keyspace, slot, keyspace.table.keyOf(slot));
  await scheduler.finish(() => {
    keyspace.advanceTime();
    slot = Math.min(slot, keyspace.table.count);
    for (const endSlot = Math.max(0, slot - KEYS_PER_STEP); slot > endSlot; ) {
      if (keyspace.isExpired(--slot)) continue;
      surveyor.add(keyspace.costOf(slot), keyspace.expiresAtMsOf(slot), keyspace.frequencyOf(slot), describe);
    }
    return slot > 0;
  });
  return surveyor.finish();
}
