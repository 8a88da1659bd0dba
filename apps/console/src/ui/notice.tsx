import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const TONES = {
  info: { Icon: Info, box: 'border-line bg-surface text-muted', icon: 'text-accent' },
  warning: { Icon: TriangleAlert, box: 'border-warning/30 bg-warning/8', icon: 'text-warning' },
  danger: { Icon: CircleAlert, box: 'border-danger/30 bg-danger/8', icon: 'text-danger' },
};

export function Notice({ tone, children }: { tone: keyof typeof TONES; children: ReactNode }): ReactNode {
  const { Icon, box, icon } = TONES[tone];
  return (
    <div role={tone === 'info' ? 'note' : 'alert'} className={`flex gap-2.5 rounded-lg border px-3.5 py-2.5 ${box}`}>
      <Icon className={`mt-1 size-4 shrink-0 ${icon}`} />
      <p className="wrap-anywhere min-w-0 leading-6">{children}</p>
    </div>
  );
}
