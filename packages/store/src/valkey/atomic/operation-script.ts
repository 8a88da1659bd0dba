// One script runs the calls of an atomic operation. Unlike MULTI and EXEC, it shares limits among them, and is either
// redirected or refused as a whole.
import { ATOMIC_LIMITS, MAX_ESCAPED_BYTES_PER_BYTE } from '@ebbcache/commands';
import { WORDS_PER_CALL } from '../lua';
import { IS_OWN_KEY } from '../own-keys';
import { ALL_CHECKED } from '../tags/checked-values';
import { type Argument, Script, type Words } from '../transport/call';

/** A script's first line, from the least demanding up. The last is refused whole when the backend is full. */
const SHEBANGS = ['#!lua flags=no-writes', '#!lua flags=allow-oom', '#!lua'];
const [READS, FREES, GROWS] = [0, 1, 2];

/** How a call ended. Each outcome is one of these, and then the reply or the error's text. */
export const ENDINGS = { answered: 0, failed: 1, tooManyMembers: 2, tooManyBytes: 3 } as const;

export interface Part {
  /** A plain command names one key, first, and needs no memory. */
  readonly words: Words;
  readonly hasAllowance: boolean;
}

/**
 * ARGV: the stamps that are vouched for; the reply's room; for each call a script's number or a command, its counts of keys and arguments, whether it takes
 * an allowance, and its arguments; and an allowance for the whole. If the keys that are read may take more than that,
 * nothing runs and it gives nil. What has run cannot be run again, so from then on only the limits hold.
 */
const RUN_CALLS = `${ALL_CHECKED}${IS_OWN_KEY}
assertAllChecked(table.remove(ARGV, 1), isOwnKey)
local roomBytes, wholeAllowance = tonumber(ARGV[1]), tonumber(ARGV[#ARGV])
local bytesLeft, membersLeft = math.min(roomBytes, ${ATOMIC_LIMITS.readBytes}), ${ATOMIC_LIMITS.touchedMembers}

local calls, keyAt, at, writtenBytes, likelyBytes = {}, 0, 2, 0, 0
while at < #ARGV do
  local call = {name = ARGV[at], keys = {}, args = {}, hasAllowance = ARGV[at + 3] == '1'}
  for index = 1, tonumber(ARGV[at + 1]) do call.keys[index] = KEYS[keyAt + index] end
  if call.hasAllowance and wholeAllowance < bytesLeft then
    likelyBytes = likelyBytes + writtenBytes
    for _, key in ipairs(call.keys) do
      local usage = redis.pcall('MEMORY', 'USAGE', key)
      likelyBytes = likelyBytes + (type(usage) == 'table' and math.huge or usage or 0)
      if likelyBytes > wholeAllowance then return nil end
    end
  end
  for index = 1, tonumber(ARGV[at + 2]) do
    call.args[index] = ARGV[at + 3 + index]
    writtenBytes = writtenBytes + #call.args[index]
  end
  calls[#calls + 1], keyAt, at = call, keyAt + #call.keys, at + 4 + #call.args
end

local function bytesOf(reply)
  if type(reply) ~= 'table' then return type(reply) == 'string' and #reply or 0 end
  local bytes = 0
  for index = 1, #reply do bytes = bytes + bytesOf(reply[index]) end
  return bytes
end

-- Only commands that remove members have so many arguments, and their counts add up.
local function runPlain(keys, args, name)
  if #args <= ${WORDS_PER_CALL} then return redis.call(name, keys[1], unpack(args)) end
  local total = 0
  for first = 1, #args, ${WORDS_PER_CALL} do
    total = total + redis.call(name, keys[1], unpack(args, first, math.min(first + ${WORDS_PER_CALL - 1}, #args)))
  end
  return total
end

local touched, wastedBytes = 0, 0
local atomic = {roomBytes = roomBytes, checkedBytes = 0}
function atomic.touch(count)
  touched = touched + count
  if touched > membersLeft then error('too many members') end
end
-- A refused call takes none of the limit, so the work that such calls did has a bound of its own.
function atomic.waste(bytes)
  wastedBytes = wastedBytes + bytes
  if wastedBytes > ${ATOMIC_LIMITS.readBytes} then bytesLeft = 0 end
end

local function outcomeOf(call)
  touched, call.args.atomic = 0, atomic
  if call.hasAllowance then call.args[#call.args + 1] = tostring(bytesLeft) end
  local isDone, reply = pcall(scripts[tonumber(call.name) or 0] or runPlain, call.keys, call.args, call.name)
  if touched > membersLeft then return {${ENDINGS.tooManyMembers}} end
  if type(reply) == 'table' and reply.err then return {${ENDINGS.failed}, reply.err} end
  if not isDone then return {${ENDINGS.failed}, tostring(reply)} end
  if call.hasAllowance then
    if type(reply) == 'number' then return {${ENDINGS.tooManyBytes}} end
    local bytes = bytesOf(reply)
    bytesLeft = math.max(0, bytesLeft - bytes)
    atomic.roomBytes = atomic.roomBytes - bytes * ${MAX_ESCAPED_BYTES_PER_BYTE}
  end
  membersLeft = membersLeft - touched
  return {${ENDINGS.answered}, reply or false}
end

local outcomes = {}
for index, call in ipairs(calls) do outcomes[index] = outcomeOf(call) end
return outcomes`;

let operationScripts: Script[] | undefined;

/** Each holds every other script as a function. A script for each mix of commands would fill the backend's cache. */
function scriptFor(demand: number): Script {
  if (!operationScripts) {
    const functions = Script.declared.map(({ source }) => `function(KEYS, ARGV)\n${source.replace(/^#!.*/, '')}\nend`);
    const body = `local scripts = {${functions.join(',\n')}}${RUN_CALLS}`;
    operationScripts = SHEBANGS.map((shebang) => new Script(`${shebang}\n${body}`));
  }
  return operationScripts[demand];
}

function demandOf({ source }: Script): number {
  return [READS, FREES].find((demand) => source.startsWith(SHEBANGS[demand])) ?? GROWS;
}

/** The one call that makes all of these. It needs an allowance. */
export function operationWords(parts: readonly Part[], vouched: string, roomBytes: number, writes: boolean): Words {
  const keys: Argument[] = [];
  const args: Argument[] = [vouched, roomBytes];
  let demand = writes ? FREES : READS;
  for (const { words, hasAllowance } of parts) {
    const [first, ...rest] = words;
    const isPlain = typeof first === 'string';
    const keyCount = isPlain ? 1 : Number(rest.shift());
    if (!isPlain) demand = Math.max(demand, demandOf(first));
    args.push(isPlain ? first : Script.declared.indexOf(first) + 1, keyCount, rest.length - keyCount, +hasAllowance);
    for (const [index, word] of rest.entries()) (index < keyCount ? keys : args).push(word);
  }
  return [scriptFor(demand), keys.length, ...keys, ...args];
}
