// Installs what is missing and builds what has changed. It takes the flag of install.mjs.
import './install.mjs';
import { run, step } from './step.mjs';

await step('Building', run('node node_modules/turbo/bin/turbo run build --output-logs=errors-only'));
