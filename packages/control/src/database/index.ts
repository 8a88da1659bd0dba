export type { Database, NamespaceRow } from './database';
export { openDatabase } from './open';
