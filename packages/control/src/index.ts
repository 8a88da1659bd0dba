export type { ApiKey } from './access/api-keys';
export { ACCESS_LEVELS, type Access, type Credential, type Grant, type Lifetime } from './access/credential';
export { Credentials } from './access/credentials';
export { Ending } from './access/ending';
export { BURST_KEYS } from './access/rate-limit';
export type { NewToken } from './access/tokens';
export { type Database, openDatabase } from './database';
export {
  DEFAULT_NAMESPACE,
  type LoadProgress,
  MAX_NAMESPACES,
  type Namespace,
  Namespaces,
  type OpenStore,
} from './namespaces';
