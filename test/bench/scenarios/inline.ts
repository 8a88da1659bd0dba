import { TOKEN } from '../caches';
import { graphqlPost } from '../load';
import { type Contender, measure, type Plan, rssBytes } from '../measure';
import type { Processes, Server } from '../processes';
import { contender, ENTRIES, graphqlReader } from '../readers';
import { comparison, mebibytes, table } from '../report';

/** Documents with their values written in, so that none is sent twice and no cache of documents helps. */
export async function inline(processes: Processes, plan: Plan): Promise<string> {
  const rssAfterRuns: number[] = [];
  const server = await processes.ebbcache();
  const reader = await inlineReader('ebbcache', server);
  const ours: Contender = {
    ...reader,
    async drive(goOn, latenciesNs) {
      await reader.drive(goOn, latenciesNs);
      rssAfterRuns.push(await rssBytes(server.pid));
    },
  };
  const yoga = await inlineReader('Yoga over a Map', await processes.peer('yoga'));
  const measurements = await measure([ours, yoga], plan);
  return [
    `a get whose document is sent once, medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, ours, yoga, 0.9),
    `ebbcache's RSS after the warm-up and each run: ${rssAfterRuns.map(mebibytes).join(', ')}.`,
  ].join('\n');
}

async function inlineReader(name: string, server: Server): Promise<Contender> {
  await graphqlReader(name, server);
  let sent = 0;
  const exchange = () => {
    const { key, value } = ENTRIES[sent % ENTRIES.length];
    return graphqlPost(
      TOKEN,
      { query: `{ get(key: "${key}") other: get(key: "${sent++}") }` },
      { get: value, other: null },
    );
  };
  return contender(name, [server], { exchange });
}
