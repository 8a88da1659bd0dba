import { type ReactNode, useId } from 'react';

export interface Option<Value extends string> {
  value: Value;
  label: string;
  help?: string;
}

interface RadioGroupProps<Value extends string> {
  legend: string;
  options: readonly Option<Value>[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  /** Follows the options. */
  children?: ReactNode;
}

export function RadioGroup<Value extends string>({
  legend,
  options,
  value,
  onChange,
  children,
}: RadioGroupProps<Value>): ReactNode {
  const name = useId();
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-2 font-medium">{legend}</legend>
      {options.map((option) => (
        <label key={option.value} className="flex cursor-pointer gap-2.5">
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="mt-0.5 size-4 shrink-0 accent-accent"
          />
          <span>
            {option.label}
            {option.help && <span className="block text-muted text-xs leading-[1.125rem]">{option.help}</span>}
          </span>
        </label>
      ))}
      {children}
    </fieldset>
  );
}
