import type { ReactNode } from 'react';
import { type PresetChoice, usePresets } from '../api/queries';
import { ChoiceHelp, Field, Select } from '../ui/field';

interface PresetFieldProps {
  chosen: PresetChoice | undefined;
  onChange(preset: PresetChoice | undefined): void;
}

export function PresetField({ chosen, onChange }: PresetFieldProps): ReactNode {
  const presets = usePresets().data ?? [];
  const help = (
    <>
      A starting point. Every setting can be changed later.
      {chosen?.help && <ChoiceHelp>{chosen.help}</ChoiceHelp>}
    </>
  );
  return (
    <Field label="Preset" help={help}>
      {(control) => (
        <Select
          {...control}
          value={chosen?.name ?? ''}
          onChange={({ target }) => onChange(presets.find(({ name }) => name === target.value))}
        >
          <option value="">None</option>
          {presets.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
    </Field>
  );
}
