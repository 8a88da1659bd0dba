import { runToEnd } from '@ebbcache/commands';
import { type Context, Documents, type PreparedDocument } from '../src';

/** All that documents need of a request. */
export const CONTEXT = { credential: { facts: { kind: 'API_KEY' } }, holdHeap() {} } as unknown as Context;

export const prepare = (query: string, documents = new Documents()) =>
  runToEnd(documents.prepare(query, CONTEXT)) as PreparedDocument;
