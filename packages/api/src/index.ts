export { type Context, createContext, type Services } from './context';
export { findOverlongList, LIMITS, maxRequestBytes, tooLarge } from './limits/limits';
export type { CompiledOperation } from './operations/compile';
export { Documents } from './operations/documents';
export type { PreparedDocument } from './operations/prepare';
export {
  formatError,
  formatResult,
  isOversized,
  oversizedResult,
  type ReportFault,
  serializeResult,
} from './operations/results';
export { schema } from './schema';
