import type { ReactNode } from 'react';

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="whitespace-nowrap rounded-md border border-line bg-subtle px-1.5 py-0.5 font-mono text-ink text-xs">
      {children}
    </code>
  );
}
