import { DEFAULT_SETTINGS, formatSetting, type NamespaceSettings, SETTINGS } from '@ebbcache/store';
import { printable } from '../printable';
import type { Imported, Translation } from './translate';

export interface Outcome {
  namespace: string;
  /** Undefined for a new namespace. */
  before: NamespaceSettings | undefined;
  dryRun: boolean;
  translation: Translation;
  warnings: string[];
}

const LINE_WIDTH = 100;

export function report(outcome: Outcome): string {
  const { before, translation, warnings } = outcome;
  const { imported, silent, ignored } = translation;
  const current = ({ setting }: Imported): string =>
    formatSetting(SETTINGS[setting], (before ?? DEFAULT_SETTINGS)[setting]);
  const shown = ({ setting, value }: Imported): string => formatSetting(SETTINGS[setting], value);
  const differs = (each: Imported): boolean => current(each) !== shown(each);
  const change = (each: Imported): string => (before && differs(each) ? `${current(each)} -> ` : '') + shown(each);

  return [
    headline(outcome),
    section('Imported:', columns(imported.map((each) => [each.setting, change(each), each.source]))),
    section(
      "Not in the file, and kept unlike Redis's default (--redis-defaults takes those too):",
      columns(silent.filter(differs).map((each) => [each.setting, current(each), `Redis: ${shown(each)}`])),
    ),
    section('Ignored:', wrapped(ignored)),
    section('Warnings:', warnings),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function headline({ namespace, before, dryRun }: Outcome): string {
  const target = `the namespace ${printable(namespace)}`;
  if (dryRun) return `Would ${before ? 'configure' : 'create'} ${target}. This dry run changed nothing.`;
  return `${before ? 'Configured' : 'Created'} ${target}.`;
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? '' : [title, ...lines].join('\n  ');
}

function columns(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column].length));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

function wrapped(names: string[]): string[] {
  const lines: string[] = [];
  for (const name of names) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + name.length < LINE_WIDTH) lines[lines.length - 1] = `${last} ${name}`;
    else lines.push(name);
  }
  return lines;
}
