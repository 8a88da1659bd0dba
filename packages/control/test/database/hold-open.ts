// A process for tests to kill: it writes one namespace, says so, and never closes the database.
import { openDatabase } from '../../src/database';

const [dataDir, migrationsDir, workerFile] = process.argv.slice(2);
const database = await openDatabase({ dataDir, migrationsDir, workerFile });
await database.insertNamespace({ id: '1', name: 'held', settings: { hz: 10 } });
console.log('written');
