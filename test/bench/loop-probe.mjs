import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

// Loaded into a server under test. On each SIGUSR2 it prints the event loop's delay since the last.
if (isMainThread) {
  const delayNs = monitorEventLoopDelay({ resolution: 1 });
  let reports = 0;
  delayNs.enable();
  process.on('SIGUSR2', () => {
    console.log(`Delay ${++reports}: ${delayNs.percentile(99.9) / 1e6} ${delayNs.max / 1e6} ms`);
    delayNs.reset();
  });
}
