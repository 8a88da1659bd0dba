import { resolve } from 'node:path';
import { Command } from 'commander';
import { findAdminToken } from '../admin-token';
import { ApiClient } from '../client/api-client';
import { dataDirOption, hostOption, localUrl, portOption } from './options';

export interface ServerOptions {
  port: number;
  host: string;
  dataDir: string;
  url?: string;
}

/** A command that talks to a running server, with the flags that say where it is. */
export function clientCommand(name: string): Command {
  return new Command(name)
    .addOption(portOption("the server's port"))
    .addOption(hostOption("the server's address"))
    .addOption(dataDirOption("where the server's admin token is kept"))
    .option('--url <url>', "the server's URL, in place of --host and --port")
    .addHelpText('after', '\nEBB_ADMIN_TOKEN, if it is set, is used in place of the token in the data directory.');
}

export function findServer(options: ServerOptions): ApiClient {
  const url = options.url === undefined ? localUrl(options.host, options.port) : parseServerUrl(options.url);
  const token = findAdminToken(options.dataDir);
  if (!token) {
    throw new Error(
      `There is no admin token in ${resolve(options.dataDir)}. Run "ebbcache serve" first, give its --data-dir, or set EBB_ADMIN_TOKEN.`,
    );
  }
  return new ApiClient(url, token);
}

/** Takes any address that `serve` prints. Not left to commander, whose refusal would echo a link with a token in it. */
function parseServerUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Error('--url must be an http or https address, such as http://127.0.0.1:4000.');
  }
  return url.origin + url.pathname.replace(/(\/graphql)?\/*$/, '');
}
