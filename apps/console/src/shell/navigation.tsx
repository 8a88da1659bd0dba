import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import type { Viewer } from '../session/viewer';

export function Navigation({ viewer }: { viewer: Viewer }): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label="Sections" className="flex shrink-0 gap-5 self-stretch">
      <Tab href="/" isCurrent={path === '/' || path.startsWith('/namespace')}>
        Namespaces
      </Tab>
      {viewer.canManageServer && (
        <Tab href="/api-keys/" isCurrent={path.startsWith('/api-keys')}>
          API keys
        </Tab>
      )}
    </nav>
  );
}

function Tab({ href, isCurrent, children }: { href: string; isCurrent: boolean; children: ReactNode }): ReactNode {
  return (
    <Link
      href={href}
      aria-current={isCurrent || undefined}
      className="-mb-px flex items-center border-transparent border-y-2 font-medium text-muted -outline-offset-2 transition-colors hover:text-ink aria-[current]:border-b-accent aria-[current]:text-ink"
    >
      {children}
    </Link>
  );
}
