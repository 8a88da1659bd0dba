'use client';

import { SearchX } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { buttonClass } from '../ui/button';
import { EmptyState } from '../ui/placeholders';

export function NotFound({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const wayBack = (
    <Link href="/" className={buttonClass('secondary')}>
      See all namespaces
    </Link>
  );
  return (
    <>
      <title>{`${title} · ebbcache`}</title>
      <EmptyState icon={SearchX} title={title} action={wayBack}>
        {children}
      </EmptyState>
    </>
  );
}
