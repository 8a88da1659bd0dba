import { type Sliced, tooLarge } from '@ebbcache/commands';
import {
  type DocumentNode,
  GraphQLError,
  getOperationAST,
  OverlappingFieldsCanBeMergedRule,
  parse,
  specifiedRules,
  validate,
} from 'graphql';
import type { Context } from '../context';
import { Operation } from '../execution/operation';
import { type DocumentShape, measureDocument } from '../limits/document-shape';
import { LIMITS, parsingLimitsOf } from '../limits/limits';
import { schema } from '../schema';
import { findMergeConflict } from './field-merging';
import { dropSourceText } from './locations';
import { findDirectiveOnSubscriptionRoot } from './subscription-root';

const MAX_VALIDATION_ERRORS = 20;
/** Locations keep every token and comment alive. */
const MAX_LOCATED_LENGTH = 100_000;
/** "Did you mean" takes time for each character of a wrong name. */
const MAX_SUGGESTED_LENGTH = 16_000;
const RULES = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);
/** A document of this size is checked against all rules in one step, and a larger one against fewer at a time. */
const SIZE_VALIDATED_AT_ONCE = 1000;

// Rough heap costs, which err on the high side.
const BYTES_PER_DOCUMENT = 1024;
const BYTES_PER_CHARACTER = 4;
const BYTES_PER_CUT = 100;
const BYTES_PER_TOKEN = 256;
const BYTES_PER_PLANNED_FIELD = 384;

/** A document that has been parsed, measured and validated. */
export class PreparedDocument {
  /** Empty if the document is valid. */
  errors: readonly GraphQLError[] = [];
  /** With the plans of all its operations. */
  readonly heapBytes: number;
  private readonly operations = new Map<string | undefined, Operation>();

  constructor(
    readonly text: string,
    readonly ast: DocumentNode,
    private readonly shape: DocumentShape,
  ) {
    this.heapBytes =
      BYTES_PER_DOCUMENT +
      text.length * BYTES_PER_CHARACTER +
      countKeptTokens(ast) * BYTES_PER_TOKEN +
      shape.fieldCount * BYTES_PER_PLANNED_FIELD;
  }

  /** Undefined if the document is not valid, or the name picks no operation. */
  operation(name: string | undefined): Operation | undefined {
    const known = this.operations.get(name);
    if (known) return known;
    const node = this.errors.length === 0 && getOperationAST(this.ast, name);
    if (!node) return undefined;
    const operation = new Operation(this.text, node, this.shape);
    this.operations.set(name, operation);
    return operation;
  }
}

/** Throws for text that does not parse or is over a limit. The request holds the document from then on. */
export function* prepareDocument(query: string, context: Context): Sliced<PreparedDocument> {
  const { documentSize, documentCuts } = parsingLimitsOf(context.credential);
  assertFewComments(query, documentSize);
  context.holdHeap(countCuts(query, documentCuts) * BYTES_PER_CUT);
  try {
    // Parsing cannot be sliced, so it shares its step with neither the request's JSON nor the checks.
    yield;
    const ast = parse(query, { maxTokens: documentSize, noLocation: query.length > MAX_LOCATED_LENGTH });
    dropSourceText(ast);
    yield;
    let conflict: GraphQLError | undefined;
    const shape = measureDocument(ast, documentSize, (first, other) => {
      conflict ??= findMergeConflict(first, other);
    });
    const document = new PreparedDocument(query, ast, shape);
    context.holdHeap(document.heapBytes);
    const ownError = conflict ?? findDirectiveOnSubscriptionRoot(ast);
    const errors = ownError ? [ownError] : yield* validateInSteps(document, shape);
    document.errors = errors.map((error) => withCode(error, 'GRAPHQL_VALIDATION_FAILED'));
    return document;
  } catch (error) {
    // The parser recurses, and has no limit of its own on nesting.
    if (error instanceof RangeError)
      throw tooLarge(`The document is nested too deeply; the limit is ${LIMITS.documentDepth}.`);
    if (!(error instanceof GraphQLError)) throw error;
    if (error.message.endsWith('tokens. Parsing aborted.')) {
      throw tooLarge(`The document has over ${documentSize} tokens.`);
    }
    throw withCode(error, 'GRAPHQL_PARSE_FAILED');
  }
}

function* validateInSteps({ text, ast }: PreparedDocument, shape: DocumentShape): Sliced<readonly GraphQLError[]> {
  const size = Math.max(ast.tokenCount ?? 0, shape.fieldCount);
  const rulesPerStep = Math.ceil((RULES.length * SIZE_VALIDATED_AT_ONCE) / size);
  const options = { maxErrors: MAX_VALIDATION_ERRORS, hideSuggestions: text.length > MAX_SUGGESTED_LENGTH };
  for (let first = 0; first < RULES.length; first += rulesPerStep) {
    yield;
    const errors = validate(schema, ast, RULES.slice(first, first + rulesPerStep), options);
    // graphql-js meters its own work on fragments, and says no more than this when that runs out.
    if (errors.at(-1)?.message === 'Validation aborted.') {
      throw tooLarge("Checking the document's fragments takes over 50000 steps. Send only the operation to be run.");
    }
    if (errors.length > 0) return errors;
  }
  return [];
}

/** The parser keeps an object for each comment, and leaves them out of its count of tokens. */
function assertFewComments(query: string, maxComments: number): void {
  if (query.length <= maxComments) return;
  let comments = 0;
  for (const _comment of query.matchAll(/#[^\r\n]*/g)) {
    if (++comments > maxComments) throw tooLarge(`The document has over ${maxComments} lines with a #.`);
  }
}

function countCuts(query: string, maxCuts: number): number {
  let cuts = 0;
  for (const character of '\\\n\r') {
    for (let at = query.indexOf(character); at >= 0 && cuts <= maxCuts; at = query.indexOf(character, at + 1)) cuts++;
  }
  if (cuts <= maxCuts) return cuts;
  throw tooLarge(`The document has over ${maxCuts} backslashes and line ends. Send long values as variables.`);
}

/** A tree with locations keeps the comments too. */
function countKeptTokens(ast: DocumentNode): number {
  let tokens = 0;
  for (let token = ast.loc?.startToken ?? null; token; token = token.next) tokens++;
  return tokens || (ast.tokenCount ?? 0);
}

function withCode(error: GraphQLError, code: string): GraphQLError {
  error.extensions.code = code;
  return error;
}
