import type { Requests } from '../requests/requests.js';
import { runAtomically } from './atomic.js';
import type { Commands, ResultsOf } from './methods.js';
import type { PageInfo } from './results.js';
import { INSPECTION_STEPS, PAGE_INFO, STEPS, wrapSteps } from './steps.js';

const KEYS_PER_PAGE = 1000;

interface KeyPage {
  nodes: { key: string }[];
  pageInfo: PageInfo;
}

/** The commands on keys. Each is async so that a bad argument rejects, and does not throw. */
export function createCommands(requests: Requests): Commands {
  return {
    ...wrapSteps<Omit<Commands, 'atomic' | 'keys'>>({ ...STEPS, ...INSPECTION_STEPS }, async (make) =>
      requests.run(make()),
    ),
    atomic: (build) => runAtomically(requests, build) as Promise<ResultsOf<ReturnType<typeof build>>>,
    async *keys(pattern) {
      let page: KeyPage | undefined;
      do {
        const args = { pattern, first: KEYS_PER_PAGE, after: page?.pageInfo.endCursor };
        page = await requests.call<'keys', KeyPage>('keys', args, `{nodes{key}${PAGE_INFO}}`);
        for (const { key } of page.nodes) yield key;
      } while (page.pageInfo.hasNextPage);
    },
  };
}
