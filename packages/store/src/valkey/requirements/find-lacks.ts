import { BackendReplyError, howToAllow } from '../errors';
import { asTexts } from '../transport/call';
import type { Node } from '../transport/node';
import { OWN_KEY, OWN_KEYS, REQUIREMENTS, type Requirement, SCRIPTS } from './table';

export interface Lack {
  readonly level: Requirement['level'];
  /** What is missing, what follows, and the remedy. It goes on from "The backend". */
  readonly text: string;
}

type Verdict = 'allowed' | 'denied' | 'absent';

interface Probe {
  readonly requirement: Requirement;
  /** As an ACL names it. */
  readonly command: string;
  readonly words: readonly string[];
}

const PROBES: readonly Probe[] = REQUIREMENTS.flatMap((requirement) =>
  requirement.calls.split(/,\s*/).map((call) => ({
    requirement,
    command: call.split(' ')[0],
    words: call.split(/[ |]/).map((word) => (word === 'KEY' ? OWN_KEY : word)),
  })),
);

/** ARGV: the calls. Unlike ACL DRYRUN, this needs no right of its own. */
const JUDGE = `#!lua flags=no-writes,allow-stale
local verdicts = {}
for index, words in ipairs(cjson.decode(ARGV[1])) do
  local isKnown, isAllowed = pcall(redis.acl_check_cmd, unpack(words))
  verdicts[index] = not isKnown and 'absent' or isAllowed and 'allowed' or 'denied'
end
return verdicts`;

/** The requirements that a node does not meet, the most serious first. */
export async function findLacks(node: Node): Promise<Lack[]> {
  let verdicts: Verdict[];
  try {
    const calls = JSON.stringify(PROBES.map(({ words }) => words));
    verdicts = (await node.ask(['EVAL', JUDGE, 0, calls], asTexts)) as Verdict[];
  } catch (error) {
    const reply = error instanceof BackendReplyError ? error.reply : '';
    if (reply.startsWith('NOPERM')) return [describe(SCRIPTS, ['eval', 'evalsha'], [])];
    if (reply.startsWith('ERR unknown command')) return [describe(SCRIPTS, [], ['eval'])];
    // A server that only resembles Redis may not run this script, and yet the others.
    if (reply.startsWith('ERR')) return [];
    throw error;
  }
  // EVAL has just run, so this server cannot judge.
  if (verdicts[0] !== 'allowed') return [];
  const judged = PROBES.map((probe, index) => ({ ...probe, verdict: verdicts[index] }));
  // A verdict does not say whether the command or the key is denied. It is the key if no command may have it.
  const onOwnKey = judged.filter(({ words }) => words.includes(OWN_KEY));
  const isOwnKeyDenied = onOwnKey.every(({ verdict }) => verdict !== 'allowed');
  if (isOwnKeyDenied) return [describe(OWN_KEYS, [], [])];
  return REQUIREMENTS.filter((requirement) => requirement !== OWN_KEYS).flatMap((requirement) => {
    const [denied, absent] = ['denied', 'absent'].map((verdict) =>
      judged
        .filter((each) => each.requirement === requirement && each.verdict === verdict)
        .map(({ command }) => command),
    );
    return denied.length + absent.length > 0 ? describe(requirement, denied, absent) : [];
  });
}

function describe({ level, access, loss }: Requirement, denied: string[], absent: string[]): Lack {
  const titled = (commands: string[]): string => commands.join(', ').replaceAll('|', ' ').toUpperCase();
  if (absent.length > 0) {
    const remedy = "Enable it in the server's configuration (rename-command), or ask its provider";
    return { level, text: `has no ${titled(absent)}, so ${loss}. ${remedy}` };
  }
  const remedy = howToAllow(access ? [access.rule] : denied.map((command) => `+${command}`));
  return { level, text: `does not allow its user ${access?.name ?? titled(denied)}, so ${loss}. ${remedy}` };
}
