import type { Check } from './evidence';
import { MAX_SHARE_FOR_BACKLOG } from './thresholds';
import { size } from './wording';

/** The backend needs some memory of its own too, so from here on hardly a key is left. */
const CRITICAL_SHARE_FOR_BACKLOG = 0.8;

export const replicationBacklog: Check = ({ settings: { maxmemory, policy }, backlogBytes }) => {
  if (maxmemory === 0 || backlogBytes <= MAX_SHARE_FOR_BACKLOG * maxmemory) return undefined;
  const outcome = policy === 'NOEVICTION' ? 'writes are refused' : 'keys are evicted, and then writes are refused';
  return {
    severity: backlogBytes >= CRITICAL_SHARE_FOR_BACKLOG * maxmemory ? 'CRITICAL' : 'WARNING',
    message: `The backend's replication backlog grows to ${size(backlogBytes)} as keys are written, and counts against the ${size(maxmemory)} limit. As it takes their room, ${outcome}. Raise the limit, or lower repl-backlog-size on the backend.`,
    suggested: { maxmemory: 4 * backlogBytes },
  };
};

export const backendNotice: Check = ({ notices }) =>
  notices.length > 0 ? { severity: 'INFO', message: notices.join(' ') } : undefined;
