import type { ReactNode } from 'react';
import { useServer } from '../api/queries';
import { formatBytes } from '../format/bytes';
import { figure } from '../format/numbers';

/** What the process holds, against the ceiling on what its namespaces may reserve. */
export function ServerMemory(): ReactNode {
  const { data, error } = useServer();
  const server = error ? undefined : data;
  const widthOf = (bytes = 0): string => `${Math.min(100, (100 * bytes) / (server?.memoryCeiling ?? 1))}%`;
  return (
    <section aria-label="Server memory" className="card px-4 py-3.5">
      <div className="flex flex-wrap items-baseline gap-x-5 gap-y-1 text-[13px] text-muted tabular-nums">
        <h2 className="mr-auto max-sm:w-full">Server memory{server?.nodeId && ` of node ${server.nodeId}`}</h2>
        <Amount swatch="bg-memory" label="Reserved by namespaces" bytes={server?.reservedMemory} />
        <Amount swatch="bg-memory/40" label="Process (RSS)" bytes={server?.rss} />
        <Amount swatch="bg-line-strong" label="Ceiling" bytes={server?.memoryCeiling} />
      </div>
      <div className="relative mt-2.5 h-2 overflow-hidden rounded-full bg-line">
        <div className="absolute h-full bg-memory/40" style={{ width: widthOf(server?.rss) }} />
        <div className="absolute h-full bg-memory" style={{ width: widthOf(server?.reservedMemory) }} />
      </div>
      {server && server.rss > server.memoryCeiling && (
        <p className="mt-2 text-warning text-xs">
          The process holds more than the ceiling, which limits only what namespaces reserve.
        </p>
      )}
    </section>
  );
}

function Amount({ swatch, label, bytes }: { swatch: string; label: string; bytes: number | undefined }): ReactNode {
  return (
    <p>
      <span className={`mr-1.5 inline-block size-2 rounded-full ${swatch}`} />
      {label} <span className="font-medium text-ink">{figure(bytes, formatBytes)}</span>
    </p>
  );
}
