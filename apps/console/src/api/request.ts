import type { TypedDocumentString } from '../generated/operations';
import { ApiError } from './api-error';

export const API_PATH = '/graphql';
const TIMEOUT_MS = 30_000;

interface Answer<Result> {
  data?: Result | null;
  errors?: { message: string; extensions?: { code?: string; setting?: string } }[];
}

function headersFor(token: string): Headers {
  try {
    return new Headers({ authorization: `Bearer ${token}`, 'content-type': 'application/json' });
  } catch {
    throw new ApiError('The token has characters that no token has.', { code: 'UNAUTHENTICATED' });
  }
}

async function post(headers: Headers, body: string): Promise<Response> {
  try {
    return await fetch(API_PATH, { method: 'POST', headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch {
    throw new ApiError('The server did not answer. Check that it is running.', { code: 'UNREACHABLE' });
  }
}

/** Runs a query or mutation. Every failure is an ApiError whose message can be shown. */
export async function request<Result, Variables>(
  token: string,
  document: TypedDocumentString<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result> {
  const response = await post(headersFor(token), JSON.stringify({ query: document.toString(), variables }));
  // A proxy in front of the server may answer with a page of its own.
  const answer: Answer<Result> | null = await response.json().catch(() => null);
  const error = answer?.errors?.[0];
  if (error) throw new ApiError(error.message, error.extensions);
  if (!answer?.data) throw new ApiError(`The server answered HTTP ${response.status} with no data.`);
  return answer.data;
}
