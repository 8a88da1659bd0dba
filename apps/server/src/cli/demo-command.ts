import { type Command, Option } from 'commander';
import { runDemo } from '../demo/demo';
import { clientCommand, findServer, type ServerOptions } from './find-server';
import { wholeNumber } from './options';

interface DemoOptions extends ServerOptions {
  /** Seconds. */
  duration?: number;
}

const MAX_DURATION_SECONDS = 7 * 24 * 60 * 60;

export function demoCommand(): Command {
  return clientCommand('demo')
    .description('send sample traffic to a running server, in namespaces named demo-…')
    .addOption(
      new Option('--duration <seconds>', 'stop after this long (default: at Ctrl-C)').argParser(
        wholeNumber(1, MAX_DURATION_SECONDS),
      ),
    )
    .action(async (options: DemoOptions) => {
      await runDemo(findServer(options), stopSignal(options.duration));
    });
}

function stopSignal(durationSeconds: number | undefined): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  process.on('SIGINT', stop).on('SIGTERM', stop);
  if (durationSeconds !== undefined) setTimeout(stop, durationSeconds * 1000).unref();
  return controller.signal;
}
