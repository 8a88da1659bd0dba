import { CloseCode, createClient } from 'graphql-ws';
import { AllStatsDocument, type AllStatsSubscription, type ReadingFragment } from '../generated/operations';
import { READING_INTERVAL_MS } from './history';

/** A cut cable or a frozen server closes no socket: it only goes quiet. */
const SILENCE_MS = 6 * READING_INTERVAL_MS;
const FIRST_RETRY_MS = 500;
const SLOWEST_RETRY_MS = 4000;

export interface FeedListener {
  onReadings(readings: ReadingFragment[]): void;
  onOffline(): void;
  /** The server refused the token. The feed has stopped. */
  onRejected(): void;
}

/** One connection. It calls `onEnd` once, however it ends, unless the function returned is called first. */
function connect(
  url: string,
  token: string,
  onReadings: FeedListener['onReadings'],
  onEnd: (cause?: unknown) => void,
): () => void {
  // graphql-ws retries neither a quiet socket nor a subscription that the server ended, so followStats does it all.
  const client = createClient({ url, connectionParams: { authorization: `Bearer ${token}` }, retryAttempts: 0 });
  let open = true;
  let silence = setTimeout(end, SILENCE_MS);

  function close(): void {
    open = false;
    clearTimeout(silence);
    // It rejects when the connection never opened, which leaves nothing to dispose of.
    Promise.resolve(client.dispose()).catch(() => {});
  }

  function end(cause?: unknown): void {
    if (!open) return;
    close();
    onEnd(cause);
  }

  client.subscribe<AllStatsSubscription>(
    { query: AllStatsDocument.toString(), variables: { intervalMs: READING_INTERVAL_MS } },
    {
      next: ({ data }) => {
        if (!open || !data) return;
        clearTimeout(silence);
        silence = setTimeout(end, SILENCE_MS);
        onReadings(data.allStats.filter((reading) => reading !== null));
      },
      error: end,
      complete: end,
    },
  );
  return close;
}

function isRefusal(cause: unknown): boolean {
  return cause instanceof Object && 'code' in cause && cause.code === CloseCode.Forbidden;
}

/** Follows the stats of every namespace, and reconnects, until the function returned is called. */
export function followStats(url: string, token: string, listener: FeedListener): () => void {
  let retryMs = FIRST_RETRY_MS;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let close = connect(url, token, onReadings, onEnd);

  function onReadings(readings: ReadingFragment[]): void {
    retryMs = FIRST_RETRY_MS;
    listener.onReadings(readings);
  }

  function onEnd(cause: unknown): void {
    if (isRefusal(cause)) {
      listener.onRejected();
      return;
    }
    listener.onOffline();
    retry = setTimeout(() => {
      close = connect(url, token, onReadings, onEnd);
    }, retryMs);
    retryMs = Math.min(retryMs * 2, SLOWEST_RETRY_MS);
  }

  return () => {
    clearTimeout(retry);
    close();
  };
}
