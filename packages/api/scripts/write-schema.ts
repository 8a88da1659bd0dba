import { writeFileSync } from 'node:fs';
import { printedSchema } from '../src/schema';

writeFileSync(new URL('../../../schema.graphql', import.meta.url), printedSchema());
