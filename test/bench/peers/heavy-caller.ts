// One heavy caller at a time, in a process of its own, so that its work does not delay the measuring of the other.
import { HEAVY_CALLERS, readyHeavyCaller, type Target } from '../../support/heavy-callers';

export type Order = { target: Target; index: number; members: number } | 'start' | 'stop';

let send: Awaited<ReturnType<typeof readyHeavyCaller>>;
let isWanted = false;

process.on('message', async (order: Order) => {
  isWanted = order === 'start';
  if (order === 'start') process.send?.(await send(() => isWanted));
  else if (order !== 'stop') {
    send = await readyHeavyCaller(order.target, HEAVY_CALLERS[order.index], order.members);
    process.send?.('ready');
  }
});
