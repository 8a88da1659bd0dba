export { type Database, openDatabase } from './database';
export { DEFAULT_NAMESPACE, MAX_NAMESPACES, type Namespace, Namespaces, type OpenStore } from './namespaces';
