import type { ReadingFragment } from '../generated/operations';
import { extendHistory, type History } from './history';

export type ConnectionStatus = 'connecting' | 'live' | 'offline';

export interface LiveState {
  status: ConnectionStatus;
  histories: ReadonlyMap<string, History>;
  /** The right edge of the charts, by the server's clock. It moves on while offline, so that the gap grows. */
  nowMs: number;
  serverAheadMs: number;
}

export type LiveEvent =
  { type: 'readings'; readings: ReadingFragment[]; browserMs: number } | { type: 'offline'; browserMs: number };

export const CONNECTING: LiveState = { status: 'connecting', histories: new Map(), nowMs: 0, serverAheadMs: 0 };

export function nextLiveState(state: LiveState, event: LiveEvent): LiveState {
  if (event.type === 'offline') return { ...state, status: 'offline', nowMs: event.browserMs + state.serverAheadMs };

  // Built anew, so that a deleted namespace's history goes with it.
  const histories = new Map<string, History>();
  for (const reading of event.readings) {
    const { namespace } = reading;
    histories.set(namespace, extendHistory(state.histories.get(namespace), reading, state.status !== 'live'));
  }
  const newest = event.readings.at(-1);
  const nowMs = newest ? Date.parse(newest.at) : event.browserMs + state.serverAheadMs;
  return { status: 'live', histories, nowMs, serverAheadMs: nowMs - event.browserMs };
}
