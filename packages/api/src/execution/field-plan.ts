import type { CommandName } from '@ebbcache/commands';
import {
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  GraphQLIncludeDirective,
  type GraphQLLeafType,
  type GraphQLObjectType,
  type GraphQLOutputType,
  type GraphQLResolveInfo,
  GraphQLSkipDirective,
  getDirectiveValues,
  getNullableType,
  isLeafType,
  isListType,
  isNonNullType,
  Kind,
  SchemaMetaFieldDef,
  type SelectionNode,
  type SelectionSetNode,
  type SourceLocation,
  TypeMetaFieldDef,
  TypeNameMetaFieldDef,
} from 'graphql';
import type { Context } from '../context';
import { locationsOfNodes } from '../documents/locations';
import { schema } from '../schema';
import { type BindArguments, planArguments } from './arguments';
import type { Variables } from './variables';

type Definition = GraphQLField<unknown, unknown>;

/** An output type, unwrapped once. The schema has no interface or union, which a test checks. */
export type TypePlan = { readonly isNonNull: boolean } & (
  | { readonly kind: 'leaf'; readonly type: GraphQLLeafType }
  | { readonly kind: 'list'; readonly item: TypePlan }
  | { readonly kind: 'object'; readonly type: GraphQLObjectType }
);

/** What selections are read with. The variables matter only to @skip and @include. */
export interface Scope {
  readonly fragments: ReadonlyMap<string, FragmentDefinitionNode>;
  readonly variables: Variables;
}

const META_FIELDS = new Map([SchemaMetaFieldDef, TypeMetaFieldDef, TypeNameMetaFieldDef].map((one) => [one.name, one]));
/** One field may be mentioned thousands of times. */
const MAX_LOCATIONS = 16;

const typePlans = new Map<GraphQLOutputType, TypePlan>();

/** One place in the answer, with all that is the same for every object and every request worked out once. */
export class FieldPlan {
  /** In the schema. */
  readonly name: string;
  /** Only for a root field that is a command on keys. */
  readonly command: CommandName | undefined;
  /** With its quotes and its colon. */
  readonly jsonName: string;
  readonly type: TypePlan;
  private readonly definition: Definition;
  private readonly info: GraphQLResolveInfo;
  private bindArguments: BindArguments | undefined;
  private children: readonly FieldPlan[] | undefined;

  constructor(
    readonly responseName: string,
    readonly nodes: readonly FieldNode[],
    parentType: GraphQLObjectType,
    private readonly scope: Scope,
  ) {
    const fieldName = nodes[0].name.value;
    this.definition = META_FIELDS.get(fieldName) ?? parentType.getFields()[fieldName];
    this.name = fieldName;
    this.command = this.definition.extensions.command as CommandName | undefined;
    this.jsonName = `"${responseName}":`;
    this.type = planType(this.definition.type);
    // No resolver reads more of it than this.
    this.info = { schema, parentType, fieldName } as GraphQLResolveInfo;
  }

  get locations(): SourceLocation[] | undefined {
    return locationsOfNodes(this.nodes.slice(0, MAX_LOCATIONS));
  }

  argumentsFor(variables: Variables): Variables {
    this.bindArguments ??= planArguments(this.definition, this.nodes[0]);
    return this.bindArguments(variables);
  }

  /** It may give a promise or sliced work. It never throws: what went wrong is returned as an Error. */
  resolve(source: unknown, variables: Variables, context: Context, resolver = this.definition.resolve): unknown {
    try {
      if (!resolver) return (source as Variables)[this.name];
      return resolver(source, this.argumentsFor(variables), context, this.info);
    } catch (error) {
      return error instanceof Error ? error : new Error(String(error));
    }
  }

  /** As `resolve`, for the feed behind a subscription. */
  subscribe(variables: Variables, context: Context): unknown {
    return this.resolve(undefined, variables, context, this.definition.subscribe);
  }

  fieldsOf(type: GraphQLObjectType): readonly FieldPlan[] {
    this.children ??= planFields(
      type,
      this.nodes.flatMap(({ selectionSet }) => selectionSet ?? []),
      this.scope,
    );
    return this.children;
  }
}

/** CollectFields, in GraphQL's specification. In a valid document every fragment applies, as no type is abstract. */
export function planFields(type: GraphQLObjectType, sets: readonly SelectionSetNode[], scope: Scope): FieldPlan[] {
  const nodesByName = new Map<string, FieldNode[]>();
  const spread = new Set<string>();
  const collect = ({ selections }: SelectionSetNode): void => {
    for (const selection of selections) {
      if (selection.directives?.length && !isIncluded(selection, scope.variables)) continue;
      if (selection.kind === Kind.INLINE_FRAGMENT) collect(selection.selectionSet);
      else if (selection.kind === Kind.FIELD) {
        const { value: name } = selection.alias ?? selection.name;
        if (!nodesByName.get(name)?.push(selection)) nodesByName.set(name, [selection]);
      } else if (!spread.has(selection.name.value)) {
        spread.add(selection.name.value);
        collect((scope.fragments.get(selection.name.value) as FragmentDefinitionNode).selectionSet);
      }
    }
  };
  for (const set of sets) collect(set);
  return Array.from(nodesByName, ([name, nodes]) => new FieldPlan(name, nodes, type, scope));
}

function isIncluded(selection: SelectionNode, variables: Variables): boolean {
  return (
    getDirectiveValues(GraphQLSkipDirective, selection, variables)?.if !== true &&
    getDirectiveValues(GraphQLIncludeDirective, selection, variables)?.if !== false
  );
}

function planType(wrapped: GraphQLOutputType): TypePlan {
  let plan = typePlans.get(wrapped);
  if (plan) return plan;
  const isNonNull = isNonNullType(wrapped);
  const type = getNullableType(wrapped);
  if (isListType(type)) plan = { isNonNull, kind: 'list', item: planType(type.ofType) };
  else if (isLeafType(type)) plan = { isNonNull, kind: 'leaf', type };
  else plan = { isNonNull, kind: 'object', type: type as GraphQLObjectType };
  typePlans.set(wrapped, plan);
  return plan;
}
