export type { ApiKeyRow, Database, NamespaceRow } from './database';
export { openDatabase } from './open';
