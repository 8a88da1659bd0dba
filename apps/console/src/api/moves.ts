import { type UseMutationResult, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import {
  CancelMoveDocument,
  MoveNamespaceDocument,
  type MoveNamespaceMutationVariables,
  MoveOfNamespaceDocument,
  type MoveOfNamespaceQuery,
} from '../generated/operations';
import { queryKeys } from './queries';
import { useRequest } from './use-request';

export type Whereabouts = NonNullable<MoveOfNamespaceQuery['namespace']>;

const MOVING_POLL_MS = 400;
/** Someone else may begin one. */
const IDLE_POLL_MS = 10_000;

const keyOf = (name: string): string[] => ['move', name];

export const isUnderWay = (move: Whereabouts['move'] | undefined): boolean => !!move && move.state !== 'FAILED';

/** `isExpected`: a move has been asked for, and may not show yet. */
export function useWhereabouts(name: string, isExpected = false): Whereabouts | null | undefined {
  const request = useRequest();
  return useQuery({
    queryKey: keyOf(name),
    queryFn: async () => (await request(MoveOfNamespaceDocument, { name })).data.namespace,
    refetchInterval: ({ state }) => (isExpected || isUnderWay(state.data?.move) ? MOVING_POLL_MS : IDLE_POLL_MS),
    // A later namespace of the same name has another place.
    gcTime: 0,
  }).data;
}

/** A long move outlasts this request, so its end is learnt from `useWhereabouts`. */
export function useMoveNamespace(): UseMutationResult<unknown, Error, MoveNamespaceMutationVariables> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: (variables) => request(MoveNamespaceDocument, variables),
    onSettled: (_data, _error, { name }) => client.invalidateQueries({ queryKey: keyOf(name) }),
  });
}

export function useCancelMove(): UseMutationResult<unknown, Error, string> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: (name) => request(CancelMoveDocument, { name }),
    onSettled: (_data, _error, name) => client.invalidateQueries({ queryKey: keyOf(name) }),
  });
}

/** All that is shown of a namespace is stale once it has moved. */
export const staleAfterMove = (name: string): readonly (readonly unknown[])[] => [
  queryKeys.namespace(name),
  queryKeys.namespaces,
  queryKeys.server,
  queryKeys.insight(name),
  queryKeys.keys(name),
];
