export {
  badInput,
  CacheError,
  type Entry,
  type ErrorCode,
  type ExpireCondition,
  type KeyInfo,
  type KeyType,
  MemoryAccount,
  type Random,
  type ReplyMeter,
} from '@ebbcache/engine';
export { type EmbeddedHost, EmbeddedStore } from './embedded/embedded-store';
export { Scheduler } from './embedded/scheduler';
export { type Cancel, type Runtime, systemRuntime } from './runtime';
export { formatByteSize, parseByteSize } from './settings/byte-size';
export {
  DEFAULT_SETTINGS,
  type NamespaceSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingDefinition,
  type SettingName,
} from './settings/definitions';
export { applySettings, describeRange, formatSetting, type SettingsPatch } from './settings/validate';
export { type Answer, type EntryInput, type KeyPage, mapAnswer, type Store, type StoreStats } from './store';
