// Before `npm install --global GIT_URL` packs its temporary clone, it runs `npm install` there with --global still set.
// That links the clone into the global folder, npm unpacks the package through the link, and then deletes the clone.
// Putting back the empty directory that npm had made lets the install complete.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const { _PACOTE_NO_PREPARE_: preparingGitClone, npm_config_global_prefix: prefix } = process.env;

if (preparingGitClone && prefix) {
  const clone = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/ebbcache');
  if (existsSync(installed) && realpathSync(installed) === clone) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
