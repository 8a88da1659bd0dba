import { ChevronLeft, ChevronRight, RefreshCw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type ContentPage, useKeyContent } from '../api/key-queries';
import { formatBytes } from '../format/bytes';
import { hexDump } from '../format/hex';
import { prettyJson } from '../format/json';
import { counted } from '../format/numbers';
import type { KeyDetailsFragment, KeyType, NamespaceFragment } from '../generated/operations';
import { useViewer } from '../session/viewer-gate';
import { Button } from '../ui/button';
import { Loaded, PanelMessage } from '../ui/panel';
import { Segmented } from '../ui/segmented';
import { Members } from './members';
import { EditValueDialog } from './value-dialogs';

const MEMBER_NOUNS: Record<Exclude<KeyType, 'STRING'>, string> = {
  HASH: 'field',
  LIST: 'item',
  SET: 'member',
  ZSET: 'member',
};

interface KeyValueProps {
  namespace: NamespaceFragment;
  info: KeyDetailsFragment;
}

export function KeyValue(props: KeyValueProps): ReactNode {
  const [isWanted, setIsWanted] = useState(props.namespace.backend === null);
  return (
    <div className="border-line border-t">
      {isWanted ? (
        <Pages {...props} />
      ) : (
        <PanelMessage action={<Button onClick={() => setIsWanted(true)}>Show the value</Button>}>
          On a backend, reading the value counts as an access and as a hit.
        </PanelMessage>
      )}
    </div>
  );
}

interface PageStart {
  cursor: string;
  /** How many members, or bytes of a string, the pages before it hold. */
  offset: number;
  isBytes: boolean;
}

const sizeOf = ({ members, bytes, value }: ContentPage): number =>
  (members ?? bytes ?? new TextEncoder().encode(value ?? '')).length;

function Pages({ namespace, info }: KeyValueProps): ReactNode {
  // Where each page after the first starts, up to the one on show.
  const [trail, setTrail] = useState<PageStart[]>([]);
  const { cursor, offset = 0, isBytes = false } = trail.at(-1) ?? {};
  const query = useKeyContent(namespace.name, info.key, cursor, isBytes);
  const [layout, setLayout] = useState<'JSON' | 'Raw'>('JSON');
  const { canWrite } = useViewer();
  const isPaged = trail.length > 0 || query.data?.pageInfo.hasNextPage === true;
  const whole = isPaged ? undefined : (query.data?.value ?? undefined);
  const json = useMemo(() => whole && prettyJson(whole), [whole]);

  function turnForward(page: ContentPage): void {
    const { endCursor } = page.pageInfo;
    if (endCursor) setTrail([...trail, { cursor: endCursor, offset: offset + sizeOf(page), isBytes: !!page.bytes }]);
  }

  return (
    <Loaded query={query} what="the value">
      {(content) =>
        content ? (
          <>
            <div className="flex flex-wrap items-center gap-1 py-2 pr-2 pl-4 text-[13px]">
              <p className="mr-auto text-muted">
                <span className="mr-1 font-medium text-ink">Value</span>{' '}
                {info.type === 'STRING'
                  ? formatBytes(content.length)
                  : counted(content.length, MEMBER_NOUNS[info.type])}
              </p>
              {json && <Segmented label="Layout" options={['JSON', 'Raw']} value={layout} onChange={setLayout} />}
              {canWrite && whole !== undefined && (
                <EditValueDialog namespace={namespace.name} info={info} value={whole} />
              )}
              <Button
                variant="quiet"
                aria-label="Read again"
                title="Read again"
                onClick={() => (cursor ? setTrail([]) : query.refetch())}
              >
                <RefreshCw />
              </Button>
            </div>
            {content.bytes && (
              <p className="px-4 pb-2 text-[13px] text-muted">
                This value is not UTF-8 text, so it is shown as bytes and cannot be edited here.
              </p>
            )}
            <section
              key={cursor}
              aria-label="Value"
              // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
              tabIndex={0}
              className="max-h-[max(16rem,100dvh-32rem)] overflow-auto border-line border-t bg-page -outline-offset-2"
            >
              {content.members ? (
                <Members type={info.type} members={content.members} firstIndex={offset} />
              ) : content.bytes ? (
                <HexDump bytes={content.bytes} offset={offset} />
              ) : (
                <pre className="wrap-anywhere whitespace-pre-wrap p-4 font-mono text-xs leading-5">
                  {(layout === 'JSON' && json) || content.value}
                </pre>
              )}
            </section>
            {isPaged && (
              <div className="flex items-center justify-between border-line border-t p-2 text-[13px] text-muted">
                <Button variant="quiet" disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
                  <ChevronLeft />
                  Previous
                </Button>
                Page {trail.length + 1}
                <Button
                  variant="quiet"
                  disabled={!content.pageInfo.hasNextPage || query.isPlaceholderData}
                  onClick={() => turnForward(content)}
                >
                  Next
                  <ChevronRight />
                </Button>
              </div>
            )}
          </>
        ) : (
          <PanelMessage action={<Button onClick={() => query.refetch()}>Read again</Button>}>
            The key went before its value was read.
          </PanelMessage>
        )
      }
    </Loaded>
  );
}

function HexDump({ bytes, offset }: { bytes: Uint8Array; offset: number }): ReactNode {
  const dump = useMemo(() => hexDump(bytes, offset), [bytes, offset]);
  return <pre className="w-max p-4 font-mono text-xs leading-5">{dump}</pre>;
}
