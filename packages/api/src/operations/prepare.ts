import {
  type DocumentNode,
  GraphQLError,
  OverlappingFieldsCanBeMergedRule,
  parse,
  specifiedRules,
  validate,
} from 'graphql';
import { measureDocument } from '../limits/document-shape';
import { LIMITS, tooLarge } from '../limits/limits';
import { schema } from '../schema';
import { findMergeConflict } from './field-merging';
import { findDirectiveOnSubscriptionRoot } from './subscription-root';

export interface PreparedDocument {
  ast: DocumentNode;
  /** Empty if the document is valid. */
  errors: readonly GraphQLError[];
  /** With fragments expanded. */
  fieldCount: number;
}

const MAX_VALIDATION_ERRORS = 20;
/** graphql-js reads the text again to locate each error: 1,000 errors in a 10 MB document took 17 s. */
const MAX_LOCATED_LENGTH = 100_000;
const RULES = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);

/** Parses, measures and validates. Throws for text that does not parse or is over a limit. */
export function prepareDocument(query: string): PreparedDocument {
  assertFewComments(query);
  try {
    const ast = parse(query, { maxTokens: LIMITS.documentTokens, noLocation: query.length > MAX_LOCATED_LENGTH });
    let conflict: GraphQLError | undefined;
    const fieldCount = measureDocument(ast, (first, other) => {
      conflict ??= findMergeConflict(first, other);
    });
    const ownError = conflict ?? findDirectiveOnSubscriptionRoot(ast);
    const errors = ownError ? [ownError] : validate(schema, ast, RULES, { maxErrors: MAX_VALIDATION_ERRORS });
    // graphql-js meters its own work on fragments, and says no more than this when that runs out.
    if (errors.at(-1)?.message === 'Validation aborted.') {
      throw tooLarge("Checking the document's fragments takes over 50000 steps. Send only the operation to be run.");
    }
    return { ast, fieldCount, errors: errors.map((error) => withCode(error, 'GRAPHQL_VALIDATION_FAILED')) };
  } catch (error) {
    // The parser recurses, and has no limit of its own on nesting.
    if (error instanceof RangeError)
      throw tooLarge(`The document is nested too deeply; the limit is ${LIMITS.documentDepth}.`);
    if (!(error instanceof GraphQLError)) throw error;
    if (error.message.endsWith('tokens. Parsing aborted.')) {
      throw tooLarge(`The document has over ${LIMITS.documentTokens} tokens.`);
    }
    throw withCode(error, 'GRAPHQL_PARSE_FAILED');
  }
}

/** The parser keeps an object for each comment, and leaves them out of its count of tokens. */
function assertFewComments(query: string): void {
  if (query.length <= LIMITS.documentTokens) return;
  let comments = 0;
  for (const _comment of query.matchAll(/#[^\r\n]*/g)) {
    if (++comments > LIMITS.documentTokens)
      throw tooLarge(`The document has over ${LIMITS.documentTokens} lines with a #.`);
  }
}

function withCode(error: GraphQLError, code: string): GraphQLError {
  return new GraphQLError(error.message, { source: error.source, positions: error.positions, extensions: { code } });
}
