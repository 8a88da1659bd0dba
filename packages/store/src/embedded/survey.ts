import type { KeyInfo } from '@ebbcache/commands';
import type { Engine } from '@ebbcache/engine';
import { type KeySurvey, Surveyor } from '@ebbcache/insight';
import type { Scheduler } from './scheduler';

const KEYS_PER_STEP = 512;
/** Of the keys and tags that it has to decode. */
const CHARACTERS_PER_STEP = 256 * 1024;
const CHARACTERS_PER_TAG = 128;

/** Walks down every slot in the background. A key that moves meanwhile may count twice, and none is missed. */
export async function surveyKeys(engine: Engine, scheduler: Scheduler): Promise<KeySurvey> {
  const keyspace = engine.view;
  keyspace.advanceTime();
  const surveyor = new Surveyor(keyspace.time.nowMs);
  let slot = keyspace.table.count;
  let describedCharacters = 0;
  const describe = (): KeyInfo => {
    const info = engine.describe(slot);
    describedCharacters += info.tags.reduce((sum, tag) => sum + CHARACTERS_PER_TAG + tag.length, info.key.length);
    return info;
  };
  await scheduler.finish(() => {
    keyspace.advanceTime();
    slot = Math.min(slot, keyspace.table.count);
    describedCharacters = 0;
    for (
      const endSlot = Math.max(0, slot - KEYS_PER_STEP);
      slot > endSlot && describedCharacters < CHARACTERS_PER_STEP;
    ) {
      if (keyspace.isExpired(--slot)) continue;
      surveyor.add(keyspace.costOf(slot), keyspace.expiresAtMsOf(slot), keyspace.frequencyOf(slot), describe);
    }
    return slot > 0;
  });
  return surveyor.finish();
}
