import { useQueryClient } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useEffect, useReducer, useRef } from 'react';
import { socketUrl } from '../api/request';
import type { ReadingFragment } from '../generated/operations';
import { rejectToken } from '../session/session-store';
import { useToken } from '../session/token-context';
import { READING_INTERVAL_MS } from './history';
import { CONNECTING, type LiveState, nextLiveState } from './live-state';
import { followStats } from './stats-feed';

const LiveContext = createContext(CONNECTING);

/** One subscription feeds the live figures of every page. */
export function LiveProvider({ children }: { children: ReactNode }): ReactNode {
  const token = useToken();
  const [state, dispatch] = useReducer(nextLiveState, CONNECTING);

  useEffect(
    () =>
      followStats(socketUrl(), token, {
        onReadings: (readings) => dispatch({ type: 'readings', readings, browserMs: Date.now() }),
        onOffline: () => dispatch({ type: 'offline', browserMs: Date.now() }),
        onRejected: () => rejectToken(token),
      }),
    [token],
  );

  useEffect(() => {
    if (state.status !== 'offline') return undefined;
    const clock = setInterval(() => dispatch({ type: 'offline', browserMs: Date.now() }), READING_INTERVAL_MS);
    return () => clearInterval(clock);
  }, [state.status]);

  useRefetchOnChange(state);
  return <LiveContext value={state}>{children}</LiveContext>;
}

/** Asks the queries again after an outage, and when a namespace comes or goes. */
function useRefetchOnChange({ status, histories }: LiveState): void {
  const client = useQueryClient();
  const names = [...histories.keys()].join(' ');
  const seen = useRef<string>(undefined);
  useEffect(() => {
    if (status === 'connecting') return;
    const now = `${status} ${names}`;
    if (status === 'live' && seen.current !== undefined && seen.current !== now) void client.invalidateQueries();
    seen.current = now;
  }, [client, status, names]);
}

export function useLive(): LiveState {
  return use(LiveContext);
}

/** Nothing while offline: an old figure would pass for a current one. */
export function currentReading({ status, histories }: LiveState, namespace: string): ReadingFragment | undefined {
  return status === 'live' ? histories.get(namespace)?.latest : undefined;
}
