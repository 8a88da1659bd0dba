export { type ChangeStream, type Cut, type Edit, type KeyChange, MemoryAccount, type Random } from '@ebbcache/engine';
export { type EmbeddedHost, EmbeddedStore } from './embedded/embedded-store';
export { Scheduler } from './embedded/scheduler';
export { InsightAllowance } from './insight-allowance';
export { removeStrayCostFiles } from './persistence/cost-file';
export { DiskReserve } from './persistence/disk-reserve';
export type { LoadOptions } from './persistence/load-file';
export type { Log } from './persistence/persistence';
export { type Runtime, systemRuntime } from './runtime';
export { Serial } from './serial';
export { SerialByName } from './serial-by-name';
export { formatByteSize, parseByteSize } from './settings/byte-size';
export {
  DEFAULT_SETTINGS,
  type NamespaceSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingDefinition,
  type SettingName,
} from './settings/definitions';
export { PRESETS, type PresetName, presetSettings } from './settings/presets';
export { applySettings, describeRange, formatSetting, type SettingsPatch } from './settings/validate';
export { FEATURES, type Feature, type SettingLimit, type StoreStatus } from './status';
export type { Store, StoreIdentity, StoreStats } from './store';
export { UnreachableStore } from './unreachable-store';
export { untilReady } from './until-ready';
export { type BackendAddress, type Endpoint, parseBackendUrl } from './valkey/address';
export { BackendReservation, readReserver } from './valkey/backend-reservation';
export type { InsightHost, ValkeyHost } from './valkey/host';
export { isOwnKey } from './valkey/own-keys';
export type { ReadStoredSettings } from './valkey/settings/configurer';
export { inspectBackend } from './valkey/settings/inspect-backend';
export { assertBackendSettings, type BackendProfile } from './valkey/settings/limits';
export { MAPPED_NAMES, type MappedName, PARAMETERS, parameterValue } from './valkey/settings/mapping';
export { headerOf } from './valkey/tags/wrapper';
export { tlsOptions } from './valkey/transport/connection';
export { ValkeyStore } from './valkey/valkey-store';
