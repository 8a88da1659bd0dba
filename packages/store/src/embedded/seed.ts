import { randomInt } from 'node:crypto';
import type { HashSeed } from '@ebbcache/engine';

export const secretSeed = (): HashSeed => [randomInt(2 ** 32), randomInt(2 ** 32)];
