import type { TypedDocumentString } from '../generated/operations';
import { rejectToken } from '../session/session-store';
import { useToken } from '../session/token-context';
import { hasCode } from './api-error';
import { type Outcome, type RequestOptions, request } from './request';

type SignedRequest = <Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: NoInfer<Variables>,
  options?: RequestOptions,
) => Promise<Outcome<Result>>;

/** `request` with the session's token. An answer that refuses the token ends the session. */
export function useRequest(): SignedRequest {
  const token = useToken();
  return async (document, variables, options) => {
    try {
      return await request(token, document, variables, options);
    } catch (error) {
      if (hasCode(error, 'UNAUTHENTICATED')) rejectToken(token);
      throw error;
    }
  };
}
