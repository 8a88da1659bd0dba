import { tooLarge } from '@ebbcache/commands';
import { type DocumentNode, type FieldNode, type FragmentDefinitionNode, Kind, type SelectionSetNode } from 'graphql';
import { LIMITS } from './limits';

/** Fragments add no depth to the answer, but each one nested costs stack. */
const MAX_FRAGMENT_NESTING = 100;
const MAX_NAME_LENGTH = 1000;

export interface DocumentShape {
  /** With fragments expanded. */
  readonly fieldCount: number;
  /** On a selection. */
  readonly hasDirectives: boolean;
  readonly fragments: ReadonlyMap<string, FragmentDefinitionNode>;
}

/** One place in the answer, where all selections of one name merge. */
class Place {
  readonly children = new Map<string, Place>();
  firstField: FieldNode | undefined;

  constructor(
    readonly depth: number,
    readonly isIntrospection: boolean,
  ) {}
}

/**
 * Expands a document's fragments and refuses it as soon as it passes a limit. This runs before validation, whose cost
 * it bounds, so it steps over what validation will refuse: unknown fragments and cycles.
 * `onMerge` is shown each field that lands in a place which another has taken.
 */
export function measureDocument(
  document: DocumentNode,
  maxSelections: number,
  onMerge: (first: FieldNode, other: FieldNode) => void,
): DocumentShape {
  const allFragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  const fragments = new Map(allFragments.map((fragment) => [fragment.name.value, fragment]));
  const reached = new Set<FragmentDefinitionNode>();
  const expanding = new Set<FragmentDefinitionNode>();
  let selections = 0;
  let fieldCount = 0;
  let hasDirectives = false;
  let rootFields = 0;
  let introspectionFields = 0;

  function visitField(field: FieldNode, parent: Place, nesting: number): void {
    fieldCount++;
    if (parent.depth >= LIMITS.documentDepth)
      throw tooLarge(`The document is deeper than ${LIMITS.documentDepth} fields.`);
    if (parent.depth === 0 && ++rootFields > LIMITS.rootFields) {
      throw tooLarge(`The operation has over ${LIMITS.rootFields} root fields once its fragments are expanded.`);
    }
    if (parent.isIntrospection && ++introspectionFields > LIMITS.introspectionFields) {
      throw tooLarge(`The document has over ${LIMITS.introspectionFields} introspection fields.`);
    }
    const { value: name } = field.alias ?? field.name;
    if (name.length > MAX_NAME_LENGTH) throw tooLarge(`An alias or a name is over ${MAX_NAME_LENGTH} characters long.`);
    let place = parent.children.get(name);
    if (!place) {
      place = new Place(parent.depth + 1, parent.isIntrospection || /^__(schema|type)$/.test(field.name.value));
      parent.children.set(name, place);
    }
    if (place.firstField) onMerge(place.firstField, field);
    else place.firstField = field;
    if (field.selectionSet) visit(field.selectionSet, place, nesting);
  }

  function visitFragment(fragment: FragmentDefinitionNode | undefined, place: Place, nesting: number): void {
    if (!fragment || expanding.has(fragment)) return;
    reached.add(fragment);
    expanding.add(fragment);
    visit(fragment.selectionSet, place, nesting + 1);
    expanding.delete(fragment);
  }

  function visit(selectionSet: SelectionSetNode, place: Place, nesting: number): void {
    if (nesting > MAX_FRAGMENT_NESTING) throw tooLarge(`Fragments are nested over ${MAX_FRAGMENT_NESTING} deep.`);
    for (const selection of selectionSet.selections) {
      if (++selections > maxSelections) {
        throw tooLarge(`The document has over ${maxSelections} selections once its fragments are expanded.`);
      }
      if (selection.directives?.length) hasDirectives = true;
      if (selection.kind === Kind.FIELD) visitField(selection, place, nesting);
      else if (selection.kind === Kind.INLINE_FRAGMENT) visit(selection.selectionSet, place, nesting + 1);
      else visitFragment(fragments.get(selection.name.value), place, nesting);
    }
  }

  for (const definition of document.definitions) {
    if (definition.kind !== Kind.OPERATION_DEFINITION) continue;
    rootFields = 0;
    visit(definition.selectionSet, new Place(0, false), 0);
  }
  for (const fragment of allFragments) {
    if (!reached.has(fragment)) visitFragment(fragment, new Place(1, false), 0);
  }
  return { fieldCount, hasDirectives, fragments };
}
