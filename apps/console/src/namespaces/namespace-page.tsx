'use client';

import { ChevronLeft, Eraser, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useNamespace } from '../api/queries';
import type { NamespaceFragment } from '../generated/operations';
import { SettingsPanel } from '../settings/settings-form';
import { NotFound } from '../shell/not-found';
import { Button } from '../ui/button';
import { Code } from '../ui/code';
import { LoadFailed, Loading } from '../ui/placeholders';
import { Activity } from './activity';
import { DeleteDialog } from './delete-dialog';
import { FlushDialog } from './flush-dialog';

export function NamespacePage(): ReactNode {
  const name = useSearchParams().get('name');
  if (!name) return <NotFound title="Namespace not found">This address names no namespace.</NotFound>;
  return <NamedNamespace key={name} name={name} />;
}

function NamedNamespace({ name }: { name: string }): ReactNode {
  const { data, error, refetch } = useNamespace(name);
  if (data === null) {
    return <NotFound title="Namespace not found">There is no namespace “{name}”. It may have been deleted.</NotFound>;
  }
  return (
    <>
      <title>{`${name} · ebbcache`}</title>
      <Heading name={name} namespace={data} />
      {data && (
        <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem] xl:grid-cols-[minmax(0,1fr)_25rem]">
          {/* The charts stay in sight while the form scrolls, to show what a change does. */}
          <div className="flex flex-col gap-4 lg:sticky lg:top-18">
            <Activity name={name} />
          </div>
          <SettingsPanel namespace={data} />
        </div>
      )}
      {!data && error && <LoadFailed what="the namespace" error={error} onRetry={() => refetch()} />}
      {!data && !error && <Loading what="the namespace" className="h-160" />}
    </>
  );
}

function Heading({ name, namespace }: { name: string; namespace: NamespaceFragment | undefined }): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-3">
      <div className="min-w-0">
        <Link href="/" className="-ml-1 flex w-fit items-center rounded-sm text-[13px] text-muted hover:text-ink">
          <ChevronLeft className="size-4" />
          Namespaces
        </Link>
        <div className="mt-1 flex flex-wrap items-center gap-x-3 gap-y-1">
          <h1 className="wrap-anywhere font-semibold text-2xl tracking-tight">{name}</h1>
          {namespace && <Code>{namespace.config.policy}</Code>}
        </div>
      </div>
      {namespace && (
        <div className="flex gap-2">
          <FlushDialog
            name={name}
            trigger={
              <Button>
                <Eraser />
                Flush
              </Button>
            }
          />
          <DeleteDialog
            name={name}
            trigger={
              <Button>
                <Trash2 className="text-danger" />
                Delete
              </Button>
            }
          />
        </div>
      )}
    </div>
  );
}
