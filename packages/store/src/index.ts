export {
  ALL_KEYS,
  assertName,
  badInput,
  CacheError,
  type Claim,
  type ContainerType,
  type Entry,
  type ErrorCode,
  type ExpireCondition,
  isWithin,
  KEY_TYPES,
  type KeyInfo,
  type KeyType,
  type Member,
  MemoryAccount,
  type NamedType,
  type Prefixes,
  type Random,
  type Range,
  type ReplyMeter,
  type Side,
} from '@ebbcache/engine';
export { type EmbeddedHost, EmbeddedStore } from './embedded/embedded-store';
export { InsightAllowance } from './embedded/insight';
export { Scheduler } from './embedded/scheduler';
export { KEY_EVENT_KINDS, type KeyEvent, type KeyEventBatch } from './events/key-event';
export type { LoadOptions } from './persistence/load-file';
export type { Log } from './persistence/persistence';
export { type Cancel, type Runtime, systemRuntime } from './runtime';
export { Serial } from './serial';
export { formatByteSize, parseByteSize } from './settings/byte-size';
export {
  DEFAULT_SETTINGS,
  type NamespaceSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingDefinition,
  type SettingName,
} from './settings/definitions';
export { PRESETS, type PresetName } from './settings/presets';
export { applySettings, describeRange, formatSetting, type SettingsPatch } from './settings/validate';
export { FEATURES, type Feature, type SettingLimit, type StoreStatus } from './status';
export {
  type Answer,
  type ContentPage,
  type EntryInput,
  type KeyPage,
  mapAnswer,
  type Store,
  type StoreIdentity,
  type StoreStats,
} from './store';
export { UnreachableStore } from './unreachable-store';
export { type BackendAddress, parseBackendUrl } from './valkey/address';
export type { ValkeyHost } from './valkey/host';
export { inspectBackend } from './valkey/settings/inspect-backend';
export { assertBackendSettings, type BackendProfile } from './valkey/settings/limits';
export { ValkeyStore } from './valkey/valkey-store';
