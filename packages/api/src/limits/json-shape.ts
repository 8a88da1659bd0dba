import { tooLarge } from '@ebbcache/commands';
import type { Credential } from '@ebbcache/control';
import { parsingLimitsOf } from './limits';

/** Two bytes of JSON can make an object that takes this much. */
const HEAP_BYTES_PER_VALUE = 100;
/** One character that is not Latin-1 doubles its whole string. */
const HEAP_BYTES_PER_BYTE = 2;

const [QUOTE, ESCAPE, COMMA, OPEN_LIST, OPEN_OBJECT] = Buffer.from('"\\,[{');

/** About the most heap that a request takes once it is parsed. Throws if it has too many values to be parsed at once. */
export function heapBytesOfJson(json: Buffer, credential: Credential): number {
  let values = 0;
  for (let index = 0; index < json.length; index++) {
    const byte = json[index];
    if (byte === QUOTE) {
      for (index++; index < json.length && json[index] !== QUOTE; index++) if (json[index] === ESCAPE) index++;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) values++;
  }
  const { jsonValues } = parsingLimitsOf(credential);
  if (values > jsonValues) throw tooLarge(`The request has over ${jsonValues} JSON values.`);
  return values * HEAP_BYTES_PER_VALUE + json.length * HEAP_BYTES_PER_BYTE;
}
