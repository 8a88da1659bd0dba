import {
  ATOMIC_LIMITS,
  assertMembersWithin,
  badInput,
  CacheError,
  type Expiry,
  namedDeadline,
  tooLarge,
} from '@ebbcache/commands';
import type { Invocation } from './invocation';

/** Says which command of an atomic operation kept the whole from running. */
export class RefusedCommand extends CacheError {
  constructor(
    readonly index: number,
    { code, message, details }: CacheError,
  ) {
    super(code, message, details);
  }
}

export function cannotBeAtomic(what: string, reason: string): CacheError {
  return badInput(`${what} cannot be part of an atomic operation: ${reason}.`);
}

/** `first` is undefined for the first itself. */
export function assertMayJoin({ name, declaration, namespace, check }: Invocation, first?: Invocation): void {
  if (declaration.neverAtomic) throw cannotBeAtomic(name, declaration.neverAtomic);
  if (check.values.waitMs) throw cannotBeAtomic('A claim with waitMs', 'no other command could end its wait');
  if (first && first.namespace !== namespace) {
    throw badInput(
      `An atomic operation has one namespace, and this names "${first.namespace.name}" and "${namespace.name}".`,
    );
  }
  // By itself, such an item would fail alone.
  for (const value of Object.values(check.values)) {
    const refusal = Array.isArray(value) && value.find((item) => item instanceof CacheError);
    if (refusal) throw refusal;
  }
}

export function assertWithinAtomicLimits(invocations: readonly Invocation[]): void {
  const { commands, items, characters } = ATOMIC_LIMITS;
  const sumOf = (count: 'itemCount' | 'characterCount'): number =>
    invocations.reduce((sum, { check }) => sum + check[count], 0);
  const passed =
    (invocations.length > commands && `${commands} commands`) ||
    (sumOf('itemCount') > items && `${items} items in its lists`) ||
    (sumOf('characterCount') > characters && `${characters} characters in its arguments`);
  if (passed) throw tooLarge(`An atomic operation has at most ${passed}.`);
}

/** What a driver refuses from the arguments alone, but only once the commands before this one have run. */
export function assertDriverAccepts({ declaration, namespace, check: { values } }: Invocation, nowMs: number): void {
  // An item of a list may have an expiry of its own.
  for (const part of [values, ...Object.values(values).flat()]) {
    if (typeof part === 'object' && part !== null) namedDeadline(part as Expiry, nowMs);
  }
  assertMembersWithin(namespace.settings.maxEntrySize, declaration.adds?.(values) ?? []);
}
