import { type DocumentNode, type FieldNode, type FragmentDefinitionNode, Kind, type SelectionSetNode } from 'graphql';
import { LIMITS, tooLarge } from './limits';

/** Fragments add no depth to the answer, but each one nested costs stack. */
const MAX_FRAGMENT_NESTING = 100;
/** Validation compares every pair of fields that share a name, and every pair of fragments that share a place. */
const MAX_COMPARISONS = 1_500_000;
const MAX_NAME_LENGTH = 1000;

/** One place in the answer, where all selections of one name merge. */
class Place {
  mentions = 0;
  spreads = 0;
  /** What comparing a further mention with all earlier ones costs. */
  mentionWeight = 0;
  readonly children = new Map<string, Place>();

  constructor(
    readonly depth: number,
    readonly isIntrospection: boolean,
  ) {}
}

/**
 * Expands a document's fragments and refuses it as soon as it passes a limit. This runs before validation, whose cost
 * it bounds, so it steps over what validation will refuse: unknown fragments and cycles. Returns the count of fields.
 */
export function measureDocument(document: DocumentNode): number {
  const allFragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  const fragments = new Map(allFragments.map((fragment) => [fragment.name.value, fragment]));
  const reached = new Set<FragmentDefinitionNode>();
  const expanding = new Set<FragmentDefinitionNode>();
  let selections = 0;
  let fields = 0;
  let rootFields = 0;
  let introspectionFields = 0;
  let comparisons = 0;

  function compare(cost: number): void {
    comparisons += cost;
    if (comparisons > MAX_COMPARISONS) {
      throw tooLarge(
        `The document repeats fields or fragments so often that checking it takes over ${MAX_COMPARISONS} steps.`,
      );
    }
  }

  function visitField(field: FieldNode, parent: Place, nesting: number): void {
    fields++;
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
    const weight = weightOf(field);
    compare(place.mentionWeight + place.mentions * weight);
    place.mentions++;
    place.mentionWeight += weight;
    if (field.selectionSet) visit(field.selectionSet, place, nesting);
  }

  function visitFragment(fragment: FragmentDefinitionNode | undefined, place: Place, nesting: number): void {
    compare(place.spreads++ + place.children.size);
    if (!fragment || expanding.has(fragment)) return;
    reached.add(fragment);
    expanding.add(fragment);
    visit(fragment.selectionSet, place, nesting + 1);
    expanding.delete(fragment);
  }

  function visit(selectionSet: SelectionSetNode, place: Place, nesting: number): void {
    if (nesting > MAX_FRAGMENT_NESTING) throw tooLarge(`Fragments are nested over ${MAX_FRAGMENT_NESTING} deep.`);
    for (const selection of selectionSet.selections) {
      if (++selections > LIMITS.expandedFields) {
        throw tooLarge(`The document has over ${LIMITS.expandedFields} selections once its fragments are expanded.`);
      }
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
  return fields;
}

/** Comparing two fields prints their arguments, so long ones cost more. */
function weightOf(field: FieldNode): number {
  let weight = 0.5;
  for (const { loc } of field.arguments ?? []) weight += 0.5 + (loc ? loc.end - loc.start : 0) / 64;
  return weight;
}
