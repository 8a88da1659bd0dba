import { Lock } from 'lucide-react';
import type { ChangeEvent, ReactNode } from 'react';
import { ChoiceHelp, type ControlProps, Field, Select, Switch, TextInput } from '../ui/field';
import { type Definition, SWITCH_TEXTS, settingText } from './draft';
import { type SettingLimit, whyNotAllowed } from './limits';
import type { Draft } from './use-draft';

interface SettingFieldProps {
  definition: Definition;
  draft: Draft;
  /** What the namespace's backend does not allow. */
  limits?: readonly SettingLimit[];
}

/** One setting, drawn wholly from the server's definition of it. */
export function SettingField({ definition, draft, limits = [] }: SettingFieldProps): ReactNode {
  const { name, label, help, kind, unit, choices } = definition;
  const value = draft.texts[name] ?? '';
  const chosen = choices?.find((choice) => choice.value === value);
  const ownLimits = limits.filter(({ setting }) => setting === name);
  const disabled = ownLimits.some((limit) => limit.choices === null);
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
      {ownLimits.map((limit) => (
        <span key={limit.reason} className="mt-1.5 flex gap-1.5">
          <Lock className="mt-0.5 size-3.5 shrink-0" />
          {limit.choices ? `Not available: ${limit.choices.join(', ')}.` : 'Read-only.'} {limit.reason}
        </span>
      ))}
    </>
  );

  function control(props: ControlProps): ReactNode {
    if (kind === 'BOOLEAN') {
      const { on, off } = SWITCH_TEXTS;
      return (
        <Switch
          {...props}
          name={name}
          disabled={disabled}
          checked={value === on}
          onChange={({ target }) => draft.edit(name, target.checked ? on : off)}
        />
      );
    }
    const shared = { ...props, name, value, disabled, onChange };
    if (kind === 'INTEGER') return <TextInput {...shared} inputMode="numeric" unit={unit} />;
    if (!choices) return <TextInput {...shared} />;
    return (
      <Select {...shared}>
        {choices.map((choice) => (
          <option key={choice.value} disabled={whyNotAllowed(limits, name, choice.value) !== undefined}>
            {choice.value}
          </option>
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
