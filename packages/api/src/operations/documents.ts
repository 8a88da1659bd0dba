import { LRUCache } from 'lru-cache';
import { type CompiledOperation, compileOperation, MAX_COMPILED_FIELDS } from './compile';
import { type PreparedDocument, prepareDocument } from './prepare';

interface CachedDocument extends PreparedDocument {
  repeats: number;
  /** By operation name, as one document can hold a query and a mutation. Null: not to be compiled. */
  compiled: Map<string | undefined, CompiledOperation | null>;
}

const CACHE_BYTES = 32 * 1024 * 1024;
/** V8 hashes a longer string by its length alone, so longer documents would collide in the cache. */
const MAX_CACHED_LENGTH = 16_000;
const COMPILE_AFTER_REPEATS = 2;
const MAX_COMPILED_PER_DOCUMENT = 16;

// Rough heap costs, which err on the high side.
const BYTES_PER_DOCUMENT = 1024;
const BYTES_PER_TOKEN = 512;
const BYTES_PER_COMPILED_FIELD = 16 * 1024;

/** Valid documents that were seen lately, and compiled forms of those that repeat. Bounded by bytes, as many clients inline values. */
export class Documents {
  private readonly cache = new LRUCache<string, CachedDocument>({
    maxSize: CACHE_BYTES,
    sizeCalculation: estimateBytes,
  });

  get estimatedBytes(): number {
    return this.cache.calculatedSize;
  }

  /** Throws for text that does not parse or is over a limit. */
  prepare(query: string): PreparedDocument {
    const cached = this.cache.get(query);
    if (cached) return cached;
    const document = prepareDocument(query);
    if (document.errors.length === 0 && query.length <= MAX_CACHED_LENGTH) {
      this.cache.set(query, { ...document, repeats: 0, compiled: new Map() });
    }
    return document;
  }

  /** The operation's compiled form, if it has earned one. */
  compiled(query: string, operationName: string | undefined): CompiledOperation | null {
    const document = this.cache.get(query);
    if (!document) return null;
    const known = document.compiled.get(operationName);
    if (known !== undefined) return known;
    if (++document.repeats < COMPILE_AFTER_REPEATS || document.compiled.size >= MAX_COMPILED_PER_DOCUMENT) return null;
    if (operationName !== undefined && !query.includes(operationName)) return null;
    const compiled = compileOperation(document, operationName);
    // A new object, so that the cache weighs it again.
    this.cache.set(query, { ...document, compiled: document.compiled.set(operationName, compiled) });
    return compiled;
  }
}

function estimateBytes(document: CachedDocument, query: string): number {
  let tokens = 0;
  // Comments are tokens too, and the tree keeps them all.
  for (let token = document.ast.loc?.startToken ?? null; token; token = token.next) tokens++;
  const compiledFields = document.compiled.size * Math.min(document.fieldCount + 1, MAX_COMPILED_FIELDS);
  return BYTES_PER_DOCUMENT + query.length * 4 + tokens * BYTES_PER_TOKEN + compiledFields * BYTES_PER_COMPILED_FIELD;
}
