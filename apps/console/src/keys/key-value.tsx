import { ChevronLeft, ChevronRight, RefreshCw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useKeyContent } from '../api/key-queries';
import { formatBytes } from '../format/bytes';
import { prettyJson } from '../format/json';
import { counted } from '../format/numbers';
import type { KeyContentFragment, KeyDetailsFragment, KeyType, NamespaceFragment } from '../generated/operations';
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

function Pages({ namespace, info }: KeyValueProps): ReactNode {
  // Where each page after the first starts, up to the one on show.
  const [trail, setTrail] = useState<{ cursor: string; membersBefore: number }[]>([]);
  const { cursor, membersBefore = 0 } = trail.at(-1) ?? {};
  const query = useKeyContent(namespace.name, info.key, cursor);
  const [layout, setLayout] = useState<'JSON' | 'Raw'>('JSON');
  const { canWrite } = useViewer();
  const isPaged = trail.length > 0 || query.data?.pageInfo.hasNextPage === true;
  const whole = isPaged ? undefined : (query.data?.value ?? undefined);
  const json = useMemo(() => whole && prettyJson(whole), [whole]);

  function turnForward({ pageInfo: { endCursor }, members }: KeyContentFragment): void {
    if (endCursor) setTrail([...trail, { cursor: endCursor, membersBefore: membersBefore + (members?.length ?? 0) }]);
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
            <section
              key={cursor}
              aria-label="Value"
              // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
              tabIndex={0}
              className="max-h-[max(16rem,100dvh-32rem)] overflow-y-auto border-line border-t bg-page -outline-offset-2"
            >
              {content.members ? (
                <Members type={info.type} members={content.members} firstIndex={membersBefore} />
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
