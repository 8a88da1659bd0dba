import { entryCostBytes, seededRandom } from '@ebbcache/engine';
import { Ebbcache, keyNumber, TOKEN, valueFor } from '../caches';
import { type Exchange, graphqlPost, inTurn, type ReadBody, readHttpBody } from '../load';
import { type Contender, measure, type Plan } from '../measure';
import type { Processes } from '../processes';
import { contender, GET } from '../readers';
import { comparison, table } from '../report';

const RESIDENT_KEYS = 10_000;
const SET = 'mutation ($key: String!, $value: String!) { set(key: $key, value: $value) }';
const ANSWERED = 'answered';

/** Here a miss is as right as a hit. */
const readOutcome: ReadBody = (response) => {
  const body = readHttpBody(response);
  return body?.startsWith('{"data"') && !body.includes('"errors"') ? ANSWERED : body;
};

/** What the what-if costs where it costs most: on the smallest namespace that it must not slow, with every miniature evicting. */
export async function whatIf(processes: Processes, plan: Plan): Promise<string> {
  const random = seededRandom(1);
  const exchanges = Array.from({ length: 300_000 }, (): Exchange => {
    const n = Math.floor((100 * RESIDENT_KEYS) ** random());
    const [key, value] = [keyNumber(n), valueFor(n, 100)];
    const params = random() < 0.25 ? { query: SET, variables: { key, value } } : { query: GET, variables: { key } };
    return { ...graphqlPost(TOKEN, params, {}), expectedBody: ANSWERED };
  });
  async function start(isOn: boolean): Promise<[Contender, Ebbcache]> {
    const server = await processes.ebbcache({ ownFolder: true });
    const cache = await new Ebbcache(server).configure({
      maxmemory: RESIDENT_KEYS * entryCostBytes(16, 100),
      whatIf: isOn,
    });
    let sent = 0;
    const exchange = () => inTurn(exchanges)(sent++);
    return [contender(`What-if ${isOn ? 'on' : 'off'}`, [server], { exchange, readBody: readOutcome }), cache];
  }
  const [[on, cache], [off]] = [await start(true), await start(false)];
  const measurements = await measure([on, off], plan);
  const answer = await cache.send<{ whatIf: { samplingRate: number } | null }>(
    '{ namespace(name: "default") { whatIf { samplingRate } } }',
  );
  return [
    `three gets to one set over HTTP, skewed, with room for ${RESIDENT_KEYS} keys, medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, on, off, 0.95),
    answer.whatIf ? `It sampled 1 key in ${1 / answer.whatIf.samplingRate}.` : 'It had no answer yet.',
  ].join('\n');
}
