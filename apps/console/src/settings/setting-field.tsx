import type { ChangeEvent, ReactNode } from 'react';
import { ChoiceHelp, type ControlProps, Field, Select, Switch, TextInput } from '../ui/field';
import { type Definition, SWITCH_TEXTS, settingText } from './draft';
import type { Draft } from './use-draft';

interface SettingFieldProps {
  definition: Definition;
  draft: Draft;
}

/** One setting, drawn wholly from the server's definition of it. */
export function SettingField({ definition, draft }: SettingFieldProps): ReactNode {
  const { name, label, help, kind, unit, choices } = definition;
  const value = draft.texts[name] ?? '';
  const chosen = choices?.find((choice) => choice.value === value);
  const onChange = (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>): void =>
    draft.edit(name, event.target.value);

  const aside =
    name in draft.changes ? (
      <span className="truncate font-medium text-accent text-xs">was {draft.saved[name]}</span>
    ) : (
      <span className="truncate text-muted text-xs">default {settingText(definition, definition.defaultValue)}</span>
    );

  const explanation = (
    <>
      {help}
      {chosen && <ChoiceHelp>{chosen.help}</ChoiceHelp>}
    </>
  );

  function control(props: ControlProps): ReactNode {
    if (kind === 'BOOLEAN') {
      const { on, off } = SWITCH_TEXTS;
      return (
        <Switch
          {...props}
          name={name}
          checked={value === on}
          onChange={({ target }) => draft.edit(name, target.checked ? on : off)}
        />
      );
    }
    const shared = { ...props, name, value, onChange };
    if (kind === 'INTEGER') return <TextInput {...shared} inputMode="numeric" unit={unit} />;
    if (!choices) return <TextInput {...shared} />;
    return (
      <Select {...shared}>
        {choices.map((choice) => (
          <option key={choice.value}>{choice.value}</option>
        ))}
      </Select>
    );
  }

  const error = draft.problem?.setting === name ? draft.problem.message : undefined;
  return (
    <Field label={label} aside={aside} help={explanation} error={error}>
      {control}
    </Field>
  );
}
