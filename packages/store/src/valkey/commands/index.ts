import type { Implementations } from '@ebbcache/commands';
import type { Context } from '../context';
import { HASHES } from './hashes';
import { INSPECTION } from './inspection';
import { KEYS } from './keys';
import { LISTS } from './lists';
import { REFILLS } from './refills';
import { SETS } from './sets';
import { SORTED_SETS } from './sorted-sets';
import { STRINGS } from './strings';

/** Every command, as commands and scripts of the backend. One whose reply can be long goes through a BoundedReader. */
export const IMPLEMENTATIONS: Implementations<Context> = {
  ...STRINGS,
  ...KEYS,
  ...HASHES,
  ...LISTS,
  ...SETS,
  ...SORTED_SETS,
  ...REFILLS,
  ...INSPECTION,
};
