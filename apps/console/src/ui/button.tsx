import { LoaderCircle } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const BASE =
  'inline-flex h-9 shrink-0 cursor-pointer items-center justify-center gap-2 whitespace-nowrap rounded-lg font-medium ' +
  'transition-colors aria-disabled:cursor-default aria-disabled:opacity-50 pointer-coarse:h-10 [&_svg]:size-4';

const VARIANTS = {
  primary: 'px-3.5 bg-accent text-on-fill shadow-xs not-aria-disabled:hover:bg-accent/90',
  secondary: 'px-3.5 border border-line-strong bg-surface shadow-xs not-aria-disabled:hover:bg-subtle',
  danger: 'px-3.5 bg-danger text-on-fill shadow-xs not-aria-disabled:hover:bg-danger/90',
  quiet: 'min-w-9 px-2.5 text-muted not-aria-disabled:hover:bg-subtle not-aria-disabled:hover:text-ink',
};

type Variant = keyof typeof VARIANTS;

/** For a link that should look like a button. */
export function buttonClass(variant: Variant): string {
  return `${BASE} ${VARIANTS[variant]}`;
}

interface ButtonProps extends Omit<ComponentProps<'button'>, 'className'> {
  variant?: Variant;
  busy?: boolean;
}

export function Button({ variant = 'secondary', busy, disabled, onClick, children, ...rest }: ButtonProps): ReactNode {
  // Not the `disabled` attribute: that would throw the keyboard's focus away just after the button was pressed.
  const inactive = busy || disabled;
  return (
    <button
      type="button"
      {...rest}
      aria-disabled={inactive || undefined}
      onClick={inactive ? (event) => event.preventDefault() : onClick}
      className={buttonClass(variant)}
    >
      {busy && <LoaderCircle className="motion-safe:animate-spin" />}
      {children}
    </button>
  );
}
