import { badInput } from '@ebbcache/commands';
import { readByteSize } from './size-text';

export { formatByteSize } from './size-text';

/** The bytes that a size stands for. Anything else is refused as bad input. */
export function parseByteSize(size: string | number): number {
  const reading = readByteSize(size);
  if ('problem' in reading) throw badInput(reading.problem);
  return reading.bytes;
}
