export { type Database, openDatabase } from './database';
export {
  DEFAULT_NAMESPACE,
  type LoadProgress,
  MAX_NAMESPACES,
  type Namespace,
  Namespaces,
  type OpenStore,
} from './namespaces';
