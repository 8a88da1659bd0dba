import { useInfiniteQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { queryKeys } from '../api/queries';
import { useRequest } from '../api/use-request';
import { type KeyInfoFragment, ScanKeysDocument } from '../generated/operations';

const KEYS_PER_PAGE = 100;
export const MAX_KEYS_LISTED = 1000;
/** The server scans for a moment at a time. What has been found is shown this often. */
const ROUND_MS = 500;

interface Round {
  keys: KeyInfoFragment[];
  /** Undefined at the end. */
  cursor: string | undefined;
}

export interface KeySearch {
  keys: KeyInfoFragment[];
  error: Error | null;
  isSearching: boolean;
  /** Every key has been looked at. */
  isComplete: boolean;
  findMore(): void;
  stop(): void;
}

export function hasWildcard(text: string): boolean {
  return /[*?[\\]/.test(text);
}

/** Scans until it has a page of keys, however many must be passed over. Plain text finds the keys that contain it. */
export function useKeySearch(namespace: string, text: string, searchCount: number): KeySearch {
  const request = useRequest();
  const [wanted, setWanted] = useState(KEYS_PER_PAGE);
  const pattern = hasWildcard(text) ? text : text && `*${text}*`;

  async function scan(after: string | undefined, signal: AbortSignal): Promise<Round> {
    const round: Round = { keys: [], cursor: after };
    const endMs = performance.now() + ROUND_MS;
    do {
      const first = KEYS_PER_PAGE - round.keys.length;
      const { keys } = (
        await request(ScanKeysDocument, { namespace, pattern: pattern || '*', first, after: round.cursor })
      ).data;
      round.keys.push(...(keys?.nodes ?? []));
      round.cursor = (keys?.pageInfo.hasNextPage && keys.pageInfo.endCursor) || undefined;
    } while (round.cursor && round.keys.length < KEYS_PER_PAGE && performance.now() < endMs && !signal.aborted);
    return round;
  }

  const { data, error, hasNextPage, isFetching, isPending, fetchNextPage } = useInfiniteQuery({
    queryKey: queryKeys.keys(namespace, 'search', pattern, searchCount),
    queryFn: ({ pageParam, signal }) => scan(pageParam || undefined, signal),
    initialPageParam: '',
    getNextPageParam: (round) => round.cursor,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

  // A scan may meet a key twice.
  const found = new Map(data?.pages.flatMap((round) => round.keys.map((info) => [info.key, info] as const)));
  const wantsMore = hasNextPage && !error && found.size < wanted;
  useEffect(() => {
    if (data && wantsMore && !isFetching) void fetchNextPage();
  }, [data, wantsMore, isFetching, fetchNextPage]);

  return {
    keys: [...found.values()].slice(0, MAX_KEYS_LISTED),
    error,
    isSearching: isPending || wantsMore,
    isComplete: data !== undefined && !hasNextPage && found.size <= MAX_KEYS_LISTED,
    findMore: () => setWanted(Math.min(found.size + KEYS_PER_PAGE, MAX_KEYS_LISTED)),
    stop: () => setWanted(0),
  };
}
