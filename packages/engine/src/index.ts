export { assertMemberName, checkedMember, type NamedType, positions, type Range } from './commands/containers';
export { describe as describeKey, type KeyInfo, type ScanPage } from './commands/inspect';
export { checkedConditions, type ExpireCondition, type ExpireOptions } from './commands/keys';
export { type KeyContent, PEEK_BYTES } from './commands/peek';
export { assertLeaseMs, type Claim, type ClaimOptions } from './commands/refills';
export type { ReplyMeter } from './commands/reply-meter';
export {
  assertSetOptions,
  countOutOfRange,
  type Entry,
  measureValue,
  notAnInteger,
  type SetOptions,
} from './commands/strings';
export { type Member, type Side, textBytesOf } from './containers/edit';
export { Engine, type EngineOptions } from './engine';
export { badInput, CacheError, type ErrorCode } from './errors';
export { namedDeadline, type WriteExpiry, writeDeadline } from './expiry/deadline';
export { INITIAL_FREQUENCY } from './frequency';
export { compileGlob } from './glob';
export { type ContainerType, KEY_TYPES, type KeyType } from './key-type';
export { entryCostBytes, type Keyspace, NEVER } from './keyspace';
export { MemoryAccount } from './memory/account';
export { Miniature } from './miniature';
export type { KeyspaceObserver, RemovalCause } from './observer';
export { ALL_KEYS, isWithin, type Prefixes } from './prefixes';
export { type Random, randomBelow, seededRandom } from './random';
export { RecordBuffer } from './records/record-buffer';
export { replayRecords } from './records/replay';
export { Walk } from './records/walk';
export type { EngineSettings, EvictionPolicyName, ExpiryModeName } from './settings';
export type { EngineStats } from './stats';
export { NO_SLOT } from './table/hash-index';
export { type HashSeed, Probe } from './table/probe';
export type { Invalidation } from './tags/invalidation';
export { assertName, assertUnicode, MAX_KEY_BYTES } from './text';
export { type Clock, Timeline } from './time';
