import { EbbcacheError } from '../errors.js';

/** One root field, with its arguments already in JSON, so that the caller may go on to change what it passed. */
export interface Field {
  name: string;
  selection: string;
  args: { name: string; type: string; json: string }[];
}

/** A name with its field before it takes precedence. */
const NAMES_BY_TYPE = {
  String: 'namespace key value field member ifValue lease pattern after',
  Int: 'ttl jitter refreshAfter by start stop first leaseMs waitMs intervalMs',
  SafeInt: 'ttlMs',
  DateTime: 'expiresAt',
  Boolean: 'keepTtl persist rev',
  SetCondition: 'set.when',
  '[ExpireCondition!]': 'expire.when',
  '[String!]': 'keys tags values fields members',
  '[EntryInput!]': 'entries',
  '[HashFieldInput!]': 'hset.fields',
  '[ScoredMemberInput!]': 'zadd.members',
  '[KeyEventKind!]': 'kinds',
  '[GrantInput!]': 'grants',
};
const TYPES = new Map(
  Object.entries(NAMES_BY_TYPE).flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

/** JSON turns NaN, Infinity and an invalid date into null, which the server would take for "no expiry". */
function refuseNonFinite(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const given = this[name];
  if ((typeof given === 'number' || given instanceof Date) && !Number.isFinite(Number(given))) {
    throw new RangeError(`it holds ${given}`);
  }
  return value;
}

export function createField(name: string, given: object, selection = ''): Field {
  const args = Object.entries(given)
    .filter(([, value]) => value != null)
    .map(([arg, value]) => {
      try {
        const type = TYPES.get(`${name}.${arg}`) ?? TYPES.get(arg);
        if (!type) throw new TypeError('there is no such option');
        const json = JSON.stringify(value, refuseNonFinite);
        if (!json) throw new TypeError(`it is a ${typeof value}`);
        return { name: arg, type, json };
      } catch (cause) {
        throw new EbbcacheError('BAD_USER_INPUT', `${name} cannot take ${arg}: ${(cause as Error).message}.`);
      }
    });
  return { name, selection, args };
}

export const aliasOf = (index: number): string => `f${index}`;

/** The JSON of a request. Every value is a variable, so calls of the same shape repeat a document. */
export function requestBody(operation: 'query' | 'mutation' | 'subscription', fields: readonly Field[]): string {
  const definitions: string[] = [];
  const variables: string[] = [];
  const selections = fields.map(({ name, args, selection }, index) => {
    const uses = args.map((arg) => {
      const variable = `${arg.name}${index}`;
      definitions.push(`$${variable}:${arg.type}!`);
      variables.push(`"${variable}":${arg.json}`);
      return `${arg.name}:$${variable}`;
    });
    return `${aliasOf(index)}:${name}${parenthesised(uses)}${selection}`;
  });
  return `{"query":"${operation}${parenthesised(definitions)}{${selections.join(' ')}}","variables":{${variables}}}`;
}

const parenthesised = (items: string[]): string => (items.length > 0 ? `(${items})` : '');
