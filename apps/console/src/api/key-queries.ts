import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query';
import {
  InspectKeyDocument,
  type InspectKeyQuery,
  type KeyContentFragment,
  PeekKeyDocument,
  type TypedDocumentString,
} from '../generated/operations';
import { ApiError } from './api-error';
import { queryKeys } from './queries';
import { useRequest } from './use-request';

const INSPECT_POLL_MS = 2000;
const MEMBERS_PER_PAGE = 100;

/** A key's metadata, or why it is missing. Neither counts as an access, on any backend. */
export function useKeyDetails(namespace: string, key: string): UseQueryResult<InspectKeyQuery> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.keys(namespace, 'details', key),
    queryFn: async () => (await request(InspectKeyDocument, { namespace, key })).data,
    refetchInterval: INSPECT_POLL_MS,
    gcTime: 0,
  });
}

/** Not polled: the text would move under the reader, and a backend counts each look. */
export function useKeyContent(
  namespace: string,
  key: string,
  after: string | undefined,
): UseQueryResult<KeyContentFragment | null> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.keys(namespace, 'content', key, after),
    queryFn: async () => (await request(PeekKeyDocument, { namespace, key, after, first: MEMBERS_PER_PAGE })).data.peek,
    // So that the pager, and the focus on it, stay while the next page loads.
    placeholderData: (before) => before,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}

/** `whyNotDone` is the error when the server answers that it changed nothing. Without it, that is no failure. */
export function useKeyWrite<
  Result extends { isDone: boolean | number | null },
  Variables extends { namespace: string },
>(document: TypedDocumentString<Result, Variables>, whyNotDone?: string): UseMutationResult<void, Error, Variables> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (variables) => {
      const { isDone } = (await request(document, variables)).data;
      void client.invalidateQueries({ queryKey: queryKeys.keys(variables.namespace) });
      if (!isDone && whyNotDone) throw new ApiError(whyNotDone);
    },
  });
}
