import { setTimeout } from 'node:timers/promises';
import { applySettings, DEFAULT_SETTINGS, SETTINGS, type SettingsPatch } from '@ebbcache/store';
import type { Command } from 'commander';
import { type ApiClient, NoAnswerError } from '../client/api-client';
import { type OnProgress, withProgressBar } from '../progress';
import { clientCommand, findServer, type ServerOptions } from './find-server';
import { asArgumentParser } from './options';

/** Those that can stand in the way of a move. */
const SETTING_FLAGS = ['maxmemory', 'policy', 'expiry', 'persistence'] as const;

type MoveOptions = ServerOptions & SettingsPatch & { backend: string };

interface Whereabouts {
  backend: string | null;
  move: { state: string; copiedKeys: number; totalKeys: number; error: string | null } | null;
}

const MOVE = `mutation ($name: String!, $backend: String!, $config: NamespaceConfigInput) {
  moveNamespace(name: $name, backend: $backend, config: $config) { backend }
}`;
const READ = `query ($name: String!) {
  namespace(name: $name) { backend move { state copiedKeys totalKeys error } }
}`;
const CANCEL = 'mutation ($name: String!) { cancelMove(name: $name) }';
const POLL_MS = 250;
const MOVE_TIMEOUT_MS = 24 * 3_600_000;

export function moveCommand(): Command {
  const command = clientCommand('move')
    .description('move an embedded namespace to an empty backend, while it serves; Ctrl-C cancels')
    .argument('<namespace>', 'the embedded namespace')
    .requiredOption('--backend <name>', "a name from the server's EBB_BACKENDS");
  for (const name of SETTING_FLAGS) {
    const parse = asArgumentParser((text) => applySettings(DEFAULT_SETTINGS, { [name]: text })[name]);
    command.option(`--${name} <value>`, `its ${SETTINGS[name].label.toLowerCase()} on the backend`, parse);
  }
  return command.action(async (name: string, options: MoveOptions) => {
    const api = findServer(options);
    // The move's own answer then tells how it ended. A second Ctrl-C leaves at once.
    process.once('SIGINT', () => api.send(CANCEL, { name }).catch(() => undefined));
    await withProgressBar((onProgress) => move(api, name, options, onProgress));
    console.log(`"${name}" is on the backend "${options.backend}".`);
  });
}

async function move(api: ApiClient, name: string, options: MoveOptions, onProgress: OnProgress): Promise<void> {
  const { backend } = options;
  const config = Object.fromEntries(SETTING_FLAGS.map((setting) => [setting, options[setting]]));
  const read = async (): Promise<Whereabouts> => {
    const namespace = (await api.send<{ namespace: Whereabouts }>(READ, { name })).namespace as Whereabouts;
    if (namespace.move) onProgress(namespace.move.copiedKeys / Math.max(1, namespace.move.totalKeys));
    return namespace;
  };
  const answer = api.send(MOVE, { name, backend, config }, { timeoutMs: MOVE_TIMEOUT_MS });
  try {
    while (!(await Promise.race([answer, setTimeout(POLL_MS)]))) await read().catch(() => undefined);
  } catch (error) {
    if (!(error instanceof NoAnswerError)) throw error;
    // A proxy may have cut the long request, which does not end the move.
    for (;;) {
      await setTimeout(POLL_MS);
      const now = await read();
      if (now.backend === backend) return;
      if (now.move === null) throw error;
      if (now.move.error !== null) throw new Error(now.move.error);
    }
  }
}
