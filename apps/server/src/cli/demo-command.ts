import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { findAdminToken } from '../admin-token';
import { DemoClient } from '../demo/client';
import { runDemo } from '../demo/demo';
import { dataDirOption, hostOption, localUrl, portOption, wholeNumber } from './options';

interface DemoOptions {
  port: number;
  host: string;
  dataDir: string;
  url?: string;
  /** Seconds. */
  duration?: number;
}

const MAX_DURATION_SECONDS = 7 * 24 * 60 * 60;

export function demoCommand(): Command {
  return new Command('demo')
    .description('send sample traffic to a running server, in namespaces named demo-…')
    .addOption(portOption("the server's port"))
    .addOption(hostOption("the server's address"))
    .addOption(dataDirOption("where the server's admin token is kept"))
    .option('--url <url>', "the server's URL, in place of --host and --port")
    .addOption(
      new Option('--duration <seconds>', 'stop after this long (default: at Ctrl-C)').argParser(
        wholeNumber(1, MAX_DURATION_SECONDS),
      ),
    )
    .addHelpText('after', '\nEBB_ADMIN_TOKEN, if it is set, is used in place of the token in the data directory.')
    .action(async (options: DemoOptions) => {
      const url = options.url === undefined ? localUrl(options.host, options.port) : parseServerUrl(options.url);
      const token = findAdminToken(options.dataDir);
      if (!token) {
        throw new Error(
          `There is no admin token in ${resolve(options.dataDir)}. Run "ebbcache serve" first, give its --data-dir, or set EBB_ADMIN_TOKEN.`,
        );
      }
      await runDemo(new DemoClient(url, token), stopSignal(options.duration));
    });
}

/** Takes any address that `serve` prints. Not left to commander, whose refusal would echo a link with a token in it. */
function parseServerUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Error('--url must be an http or https address, such as http://127.0.0.1:4000.');
  }
  return url.origin + url.pathname.replace(/(\/graphql)?\/*$/, '');
}

function stopSignal(durationSeconds: number | undefined): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  process.on('SIGINT', stop).on('SIGTERM', stop);
  if (durationSeconds !== undefined) setTimeout(stop, durationSeconds * 1000).unref();
  return controller.signal;
}
