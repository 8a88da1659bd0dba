import { readFileSync, writeFileSync } from 'node:fs';
import { SETTINGS_PAGE, withSettingsTables } from './settings-page';

writeFileSync(SETTINGS_PAGE, withSettingsTables(readFileSync(SETTINGS_PAGE, 'utf8')));
