'use client';

import type { ReactNode } from 'react';
import { LoadFailed } from '../ui/placeholders';

export default function ErrorPage({ error, reset }: { error: Error; reset(): void }): ReactNode {
  return <LoadFailed what="this page" error={error} onRetry={reset} />;
}
