import type { SettingLimit } from '../../status';
import { BackendReplyError, howToAllow } from '../errors';
import { asFields, asNothing } from '../transport/call';
import type { Node } from '../transport/node';
import { FIXED_LIMITS } from './limits';
import { MAPPED_NAMES, type MappedName, type NodeConfig, PARAMETERS } from './mapping';

/** The backend's reply, for each setting that it does not let us set. */
export type Refusals = Map<MappedName, string>;

/** Without CONFIG GET, it has only what INFO tells. */
export async function readConfig(node: Node): Promise<{ config: NodeConfig; refusals: Refusals }> {
  try {
    const config = await node.ask(['CONFIG', 'GET', ...Object.values(PARAMETERS)], asFields);
    const hidden = MAPPED_NAMES.filter((name) => !config.has(PARAMETERS[name]));
    return {
      config: new Map([...configInInfo(node), ...config]),
      refusals: new Map(hidden.map((name) => [name, 'no such parameter'])),
    };
  } catch (error) {
    const reply = lastingRefusal(error);
    return { config: configInInfo(node), refusals: new Map(MAPPED_NAMES.map((name) => [name, reply])) };
  }
}

/** Sets them in one step, so that a new limit never meets an old policy. If that is refused, it tries each alone. */
export async function writeConfig(node: Node, values: readonly (readonly [MappedName, string])[]): Promise<Refusals> {
  if (values.length === 0) return new Map();
  try {
    await node.ask(['CONFIG', 'SET', ...values.flatMap(([name, value]) => [PARAMETERS[name], value])], asNothing);
    return new Map();
  } catch (error) {
    const reply = lastingRefusal(error);
    if (values.length === 1) return new Map([[values[0][0], reply]]);
    const each = await Promise.all(values.map((value) => writeConfig(node, [value])));
    return new Map(each.flatMap((refusals) => [...refusals]));
  }
}

/**
 * Offers each of the others a value that none takes: a refusal that faults the value shows that it may be set. Setting
 * one to what was just read could undo a change made meanwhile.
 */
export async function findUnwritable(node: Node, known: Refusals): Promise<Refusals> {
  const names = MAPPED_NAMES.filter((name) => !known.has(name));
  const outcomes = await Promise.all(names.map((name) => writeConfig(node, [[name, 'ebbcache-probe']])));
  return new Map(outcomes.flatMap((refusals) => [...refusals]).filter(([, reply]) => !reply.includes(' - argument')));
}

export function limitsFrom(refusalsOfNodes: readonly Refusals[]): SettingLimit[] {
  const merged = new Map(refusalsOfNodes.flatMap((refusals) => [...refusals]));
  const readOnly = [...merged].map(([setting, reply]) => ({ setting, choices: null, reason: describeRefusal(reply) }));
  // A setting has one limit, and being read-only says it all.
  const isCovered = ({ setting }: SettingLimit): boolean => readOnly.some((limit) => limit.setting === setting);
  return [...readOnly, ...FIXED_LIMITS.filter((limit) => !isCovered(limit))];
}

export function describeRefusal(reply: string): string {
  const remedy = reply.startsWith('NOPERM') ? `. ${howToAllow(['+config|get', '+config|set'])}.` : '';
  return `The backend does not let CONFIG change it: ${reply}${remedy}`;
}

function configInInfo({ info }: Node): NodeConfig {
  const fields = [
    [PARAMETERS.maxmemory, info.text('maxmemory')],
    [PARAMETERS.policy, info.text('maxmemory_policy')],
    [PARAMETERS.hz, info.text('configured_hz')],
  ] as const;
  return new Map(fields.filter(([, value]) => value !== ''));
}

/** Throws what may pass, such as a lost connection or BUSY. */
function lastingRefusal(error: unknown): string {
  if (error instanceof BackendReplyError && /^(ERR|NOPERM)/.test(error.reply)) return error.reply;
  throw error;
}
