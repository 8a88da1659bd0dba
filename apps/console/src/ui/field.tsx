import { ChevronDown } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useId } from 'react';

/** What ties a control to its label, help and error. */
export interface ControlProps {
  id: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

interface FieldProps {
  label: ReactNode;
  /** Stands opposite the label. */
  aside?: ReactNode;
  help?: ReactNode;
  error?: string;
  children(control: ControlProps): ReactNode;
}

export function Field({ label, aside, help, error, children }: FieldProps): ReactNode {
  const id = useId();
  const notesId = `${id}-notes`;

  // In a long form the refused field may be out of sight.
  useEffect(() => {
    if (error) document.getElementById(id)?.focus();
  }, [error, id]);

  return (
    <div>
      <div className="mb-1.5 flex items-baseline justify-between gap-3">
        <label htmlFor={id} className="wrap-anywhere font-medium">
          {label}
        </label>
        {aside}
      </div>
      {children({ id, 'aria-describedby': notesId, 'aria-invalid': error !== undefined })}
      <div id={notesId} className="wrap-anywhere text-muted text-xs leading-[1.125rem] *:mt-1.5">
        {error && (
          <p role="alert" className="font-medium text-danger">
            {error}
          </p>
        )}
        {help && <p>{help}</p>}
      </div>
    </div>
  );
}

/** Within a field's help, what the present choice means. */
export function ChoiceHelp({ children }: { children: ReactNode }): ReactNode {
  return <span className="mt-1.5 block rounded-md bg-subtle px-2.5 py-1.5 text-ink">{children}</span>;
}

// 16px on a touch screen: iOS zooms in on anything smaller.
const CONTROL =
  'h-9 w-full scroll-mt-28 scroll-mb-56 rounded-lg border border-line-strong bg-surface px-3 shadow-xs outline-offset-[-1px] ' +
  'placeholder:text-muted/70 aria-invalid:border-danger aria-invalid:outline-danger ' +
  'disabled:cursor-default disabled:border-line disabled:bg-subtle disabled:text-ink disabled:opacity-100 disabled:shadow-none ' +
  'pointer-coarse:h-10 pointer-coarse:text-base';

const ADORNMENT = 'pointer-events-none absolute top-1/2 right-3 -translate-y-1/2 text-muted';

export function TextInput({ unit, ...input }: ComponentProps<'input'> & { unit?: string | null }): ReactNode {
  return (
    <div className="relative">
      <input
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        {...input}
        className={`${CONTROL} ${unit ? 'pr-24' : ''}`}
      />
      {unit && <span className={`${ADORNMENT} text-xs`}>{unit}</span>}
    </div>
  );
}

export function TextArea(area: ComponentProps<'textarea'>): ReactNode {
  return <textarea spellCheck={false} {...area} className={`${CONTROL} block min-h-40 py-2 font-mono text-[13px]`} />;
}

export function Select(select: ComponentProps<'select'>): ReactNode {
  return (
    <div className="relative">
      <select {...select} className={`${CONTROL} cursor-pointer appearance-none pr-9`} />
      <ChevronDown className={`${ADORNMENT} size-4`} />
    </div>
  );
}

export function Switch(input: ComponentProps<'input'> & { checked: boolean }): ReactNode {
  return (
    <div className="relative flex items-center gap-2.5">
      <input
        {...input}
        type="checkbox"
        role="switch"
        aria-checked={input.checked}
        className="peer h-6 w-10 cursor-pointer scroll-my-28 appearance-none rounded-full bg-muted/60 transition-colors checked:bg-accent disabled:cursor-default disabled:opacity-50"
      />
      <span className="pointer-events-none absolute left-0.5 size-5 rounded-full bg-surface shadow-sm transition-transform peer-checked:translate-x-4" />
      <span aria-hidden="true">{input.checked ? 'On' : 'Off'}</span>
    </div>
  );
}
