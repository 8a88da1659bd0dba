import { assertNamespaceName } from '@ebbcache/control/names';
import { parseBackendUrl } from '@ebbcache/store';
import type { Command } from 'commander';
import { PASSWORD_VARIABLE } from '../import/source-node';
import { clientCommand, findServer, type ServerOptions } from './find-server';

const EXIT_INCOMPLETE = 2;

export function importCommand(): Command {
  return clientCommand('import')
    .description('copy the keys of a Redis or Valkey, with their deadlines, into a namespace of a running server')
    .argument('<redis-url>', 'such as redis://127.0.0.1:6379/0; for a Cluster, any one node')
    .requiredOption('--namespace <name>', 'the namespace to fill; it is created if it is missing')
    .addHelpText('after', `${PASSWORD_VARIABLE} is the source's password, if the URL has none.`)
    .action(async (url: string, options: ServerOptions & { namespace: string }) => {
      assertNamespaceName(options.namespace);
      const address = parseBackendUrl(url);
      const password = address.password ?? (process.env[PASSWORD_VARIABLE] || null);
      const { importKeys } = await import('../import/import-keys');
      const isComplete = await importKeys({ ...address, password }, findServer(options), options.namespace);
      if (!isComplete) process.exitCode = EXIT_INCOMPLETE;
    });
}
