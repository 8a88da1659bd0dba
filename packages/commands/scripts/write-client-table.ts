import { writeFileSync } from 'node:fs';
import { clientTable } from './client-table';

writeFileSync(new URL('../../client/src/command-table.ts', import.meta.url), clientTable());
