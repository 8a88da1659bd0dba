export type * from './database';
export { type DatabaseOptions, moveToPostgres, openDatabase } from './open';
