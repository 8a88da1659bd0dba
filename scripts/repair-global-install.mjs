// Before `npm install --global GIT_URL` packs its temporary clone, it runs `npm install` there with --global still set.
// That swaps the half-installed package for a link to the clone, which npm then deletes, and it reports success.
// This puts back what was swapped out: a directory with the dependencies, into which npm goes on to unpack the package.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { _PACOTE_NO_PREPARE_: preparingGitClone, npm_config_global_prefix: prefix } = process.env;

if (preparingGitClone && prefix) {
  const { name, dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (existsSync(installed) && realpathSync(installed) === root) {
    unlinkSync(installed);
    mkdirSync(installed);
    writeFileSync(join(installed, 'package.json'), JSON.stringify({ dependencies }));
    execSync('npm install --global=false --location=project --prefix . --no-package-lock --ignore-scripts', {
      cwd: installed,
    });
  }
}
