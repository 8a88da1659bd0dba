'use client';

import { FileWarning } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { type Namespace, useNamespace } from '../api/queries';
import { useViewer } from '../session/viewer-gate';
import { SettingsPanel } from '../settings/settings-form';
import { NotFound } from '../shell/not-found';
import { EmptyState, LoadFailed, Loading } from '../ui/placeholders';
import { Activity } from './activity';
import { NamespaceHeading } from './namespace-heading';

export function NamespacePage(): ReactNode {
  const name = useSearchParams().get('name');
  if (!name) return <NotFound title="Namespace not found">This address names no namespace.</NotFound>;
  return <NamedNamespace key={name} name={name} />;
}

function NamedNamespace({ name }: { name: string }): ReactNode {
  const { data, error, refetch } = useNamespace(name);
  const seesAll = useViewer().namespaces === null;
  if (data === null) {
    return (
      <NotFound title="Namespace not found">
        There is no namespace “{name}”{seesAll ? '' : ' that you have access to'}. It may have been deleted.
      </NotFound>
    );
  }
  return (
    <>
      <title>{`${name} · ebbcache`}</title>
      <NamespaceHeading name={name} namespace={data} />
      {data && <Details namespace={data} />}
      {!data && error && <LoadFailed what="the namespace" error={error} onRetry={() => refetch()} />}
      {!data && !error && <Loading what="the namespace" className="h-160" />}
    </>
  );
}

function Details({ namespace }: { namespace: Namespace }): ReactNode {
  if (namespace.whyUnavailable) {
    return (
      <EmptyState icon={FileWarning} title="This namespace is unavailable">
        {namespace.whyUnavailable}
      </EmptyState>
    );
  }
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem] xl:grid-cols-[minmax(0,1fr)_25rem]">
      {/* The charts stay in sight while the form scrolls, to show what a change does. */}
      <div className="flex flex-col gap-4 lg:sticky lg:top-18">
        <Activity name={namespace.name} />
      </div>
      <SettingsPanel namespace={namespace} />
    </div>
  );
}
