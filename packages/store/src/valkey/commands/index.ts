import type { ArgsOf, Caller, CommandName, Implementations, Outcome, ResultOf } from '@ebbcache/commands';
import type { Context } from '../context';
import { withoutOwnKeys } from '../own-keys';
import { HASHES } from './hashes';
import { INSPECTION } from './inspection';
import { KEYS } from './keys';
import { LISTS } from './lists';
import { REFILLS } from './refills';
import { rename } from './rename';
import { SCANS } from './scans';
import { SETS } from './sets';
import { SORTED_SETS } from './sorted-sets';
import { STRING_EDITS } from './string-edits';
import { STRING_PARTS } from './string-parts';
import { STRINGS } from './strings';
import { WRITES } from './writes';

/** Every command, as commands and scripts of the backend. One whose reply can be long goes through a BoundedReader. */
const IMPLEMENTATIONS: Implementations<Context> = {
  ...STRINGS,
  ...WRITES,
  ...STRING_EDITS,
  ...STRING_PARTS,
  ...KEYS,
  rename,
  ...HASHES,
  ...LISTS,
  ...SETS,
  ...SORTED_SETS,
  ...REFILLS,
  ...INSPECTION,
  ...SCANS,
};

export function executeCommand<Name extends CommandName>(
  context: Context,
  name: Name,
  args: ArgsOf<Name>,
  caller: Caller,
): Outcome<ResultOf<Name>> {
  return IMPLEMENTATIONS[name](context, withoutOwnKeys(name, args), caller);
}
