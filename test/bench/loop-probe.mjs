import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

const RESOLUTION_MS = 1;

// Loaded into a server under test. On each SIGUSR2 it prints the event loop's delay since the last.
if (isMainThread) {
  const delayNs = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  let reports = 0;
  delayNs.enable();
  process.on('SIGUSR2', () => {
    // What it records is the time between two firings of its own timer.
    const [p999, longest] = [delayNs.percentile(99.9), delayNs.max].map((ns) => Math.max(0, ns / 1e6 - RESOLUTION_MS));
    console.log(`Delay ${++reports}: ${p999} ${longest} ms`);
    delayNs.reset();
  });
}
