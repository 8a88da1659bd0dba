import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { staleAfterMove, useCancelMove, useWhereabouts } from '../api/moves';
import { formatBytes } from '../format/bytes';
import { counted, formatCount } from '../format/numbers';
import { Button } from '../ui/button';
import { Notice } from '../ui/notice';
import { useToast } from '../ui/toast';

/** For an embedded namespace: its move, whoever began it, or why the last one failed. */
export function MoveProgress({ name }: { name: string }): ReactNode {
  const { backend, move } = useWhereabouts(name) ?? {};
  const cancel = useCancelMove();
  const client = useQueryClient();
  const showToast = useToast();

  useEffect(() => {
    if (!backend) return;
    showToast({ text: `Moved ${name} to ${backend}` });
    for (const queryKey of staleAfterMove(name)) void client.invalidateQueries({ queryKey });
  }, [backend, name, client, showToast]);

  if (!move) return null;
  if (move.error) return <Notice tone="warning">{move.error}</Notice>;
  const { copiedKeys, totalKeys, sentBytes } = move;
  const percent = Math.floor((100 * copiedKeys) / Math.max(1, totalKeys));
  const copied = `${formatCount(copiedKeys)} of ${counted(totalKeys, 'key')}`;
  return (
    <section aria-label="Move" className="card px-4 py-3.5">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <h2 className="wrap-anywhere font-medium">
          {move.state === 'SWITCHING' ? 'Switching' : 'Moving'} to {move.backend}
        </h2>
        <p className="mr-auto text-[13px] text-muted tabular-nums">
          {copied}, {formatBytes(sentBytes)} sent
        </p>
        <Button busy={cancel.isPending} onClick={() => cancel.mutate(name)}>
          Cancel the move
        </Button>
      </div>
      <div
        role="progressbar"
        aria-label="Keys copied"
        aria-valuenow={percent}
        className="mt-2.5 h-2 overflow-hidden rounded-full bg-line"
      >
        <div className="h-full bg-accent transition-[width]" style={{ width: `${percent}%` }} />
      </div>
      {cancel.error && <p className="mt-2 text-danger text-xs">{cancel.error.message}</p>}
    </section>
  );
}
