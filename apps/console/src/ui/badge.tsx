import type { ReactNode } from 'react';

const TONES = {
  neutral: 'border-line bg-subtle text-muted',
  success: 'border-accent/30 text-accent',
  warning: 'border-warning/35 text-warning',
  danger: 'border-danger/35 text-danger',
};

export type BadgeTone = keyof typeof TONES;

export function Badge({ tone = 'neutral', children }: { tone?: BadgeTone; children: ReactNode }): ReactNode {
  return (
    <span
      className={`inline-block h-5 max-w-full shrink-0 truncate rounded-full border px-2 align-middle font-medium text-[11px] leading-[18px] ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}
