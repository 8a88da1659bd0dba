import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query';
import { readBase64 } from '../format/hex';
import {
  InspectKeyDocument,
  type InspectKeyQuery,
  type KeyContentFragment,
  PeekKeyDocument,
  type TypedDocumentString,
} from '../generated/operations';
import { ApiError, hasCode } from './api-error';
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

export interface ContentPage extends KeyContentFragment {
  /** In place of `value`, for a string that is not UTF-8. */
  bytes?: Uint8Array;
}

/**
 * Not polled: the text would move under the reader, and a backend counts each look. `isBytes` says that an earlier page
 * was not text, as this one alone may pass for it.
 */
export function useKeyContent(
  namespace: string,
  key: string,
  after: string | undefined,
  isBytes: boolean,
): UseQueryResult<ContentPage | null> {
  const request = useRequest();
  const peek = async (encoding: 'UTF8' | 'BASE64') =>
    (await request(PeekKeyDocument, { namespace, key, after, first: MEMBERS_PER_PAGE, encoding })).data.peek;

  async function peekBytes(): Promise<ContentPage | null> {
    const page = await peek('BASE64');
    return page?.value == null ? page : { ...page, value: null, bytes: readBase64(page.value) };
  }
  const peekEither = () =>
    peek('UTF8').catch((error) => (hasCode(error, 'WRONG_TYPE') ? peekBytes() : Promise.reject(error)));

  return useQuery({
    queryKey: queryKeys.keys(namespace, 'content', key, after, isBytes ? 'bytes' : 'text'),
    queryFn: isBytes ? peekBytes : peekEither,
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
