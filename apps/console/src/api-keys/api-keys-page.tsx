'use client';

import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApiKeys } from '../api/queries';
import { useViewer } from '../session/viewer-gate';
import { NotFound } from '../shell/not-found';
import { EmptyState, LoadFailed, Loading } from '../ui/placeholders';
import { CreateKeyDialog } from './create-key-dialog';
import { KeyList } from './key-list';

export function ApiKeysPage(): ReactNode {
  if (!useViewer().canManageServer) {
    return <NotFound title="No access to API keys">Managing them takes ADMIN access to all namespaces.</NotFound>;
  }
  return (
    <>
      <title>API keys · ebbcache</title>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-3">
        <h1 className="font-semibold text-2xl tracking-tight">API keys</h1>
        <CreateKeyDialog />
      </div>
      <Keys />
    </>
  );
}

function Keys(): ReactNode {
  const { data, error, refetch } = useApiKeys();
  if (!data) {
    if (error) return <LoadFailed what="the API keys" error={error} onRetry={() => refetch()} />;
    return <Loading what="the API keys" className="h-72" />;
  }
  if (data.length === 0) {
    return (
      <EmptyState icon={KeyRound} title="No API keys">
        Give each application or person a key of their own, with only the access they need. Each can be revoked alone.
      </EmptyState>
    );
  }
  return <KeyList apiKeys={data.toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt))} />;
}
