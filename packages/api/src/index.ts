export { type Context, createContext, type Services } from './context';
export { findOverlongList, LIMITS, maxRequestBytes, tooLarge } from './limits/limits';
export { Hold, Transit, transitFull } from './limits/transit';
export type { CompiledOperation } from './operations/compile';
export { Documents } from './operations/documents';
export type { PreparedDocument } from './operations/prepare';
export {
  formatError,
  formatResult,
  type ReportFault,
  serializeResult,
} from './operations/results';
export { subscribeSharing } from './operations/subscribe';
export { schema } from './schema';
