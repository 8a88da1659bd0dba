import { badInput } from '../errors';

/** Redis has the same rule for EXPIRE and ZADD. */
export function assertConditionsAgree(given: readonly ('NX' | 'XX' | 'GT' | 'LT')[] | null | undefined): void {
  const conditions = new Set(given);
  if (conditions.has('NX') && conditions.size > 1) throw badInput('NX cannot go with XX, GT or LT.');
  if (conditions.has('GT') && conditions.has('LT')) throw badInput('GT cannot go with LT.');
}
