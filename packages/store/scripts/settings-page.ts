import { describeRange, formatSetting, PRESETS, SETTINGS, type SettingDefinition } from '../src';

export const SETTINGS_PAGE = new URL('../../../docs/settings.md', import.meta.url);

const GENERATED = /(?<=<!-- generated -->\n)[\s\S]*(?=<!-- end -->)/;

function table(heads: string[], rows: string[][]): string {
  return [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

function rangeOf(setting: SettingDefinition): string {
  if (setting.kind === 'CHOICE') return 'see below';
  return setting.kind === 'BOOLEAN' ? 'true or false' : describeRange(setting);
}

/** The page, with its tables made anew from the settings' declarations. */
export function withSettingsTables(page: string): string {
  const settings: [string, SettingDefinition][] = Object.entries(SETTINGS);
  const overview = table(
    ['Setting', 'Default', 'Range', 'Meaning'],
    settings.map(([name, setting]) => [
      `\`${name}\``,
      formatSetting(setting, setting.default),
      rangeOf(setting),
      setting.help,
    ]),
  );
  const choices = settings.flatMap(([name, setting]) =>
    setting.kind === 'CHOICE' ? table([`\`${name}\``, 'Meaning'], Object.entries(setting.choices)) : [],
  );
  const presets = table(
    ['Preset', 'Starts with'],
    Object.entries(PRESETS).map(([name, { help }]) => [name, help]),
  );
  const aboutPresets = '## Presets\n\n`config` overrides a preset, which overrides the defaults.\n';
  return page.replace(GENERATED, () => [overview, ...choices, aboutPresets, presets].join('\n'));
}
