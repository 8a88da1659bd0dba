const ITEMS_PER_ROUND = 250;
const CHARACTERS_PER_ROUND = 256 * 1024;

/**
 * Parts of a long list that each take about a millisecond to send. A command sends one and waits for its replies, so
 * that other callers get in between. A round ends with the item that fills it.
 */
export function* inRounds<T>(items: readonly T[], charactersOf: (item: T) => number): Generator<T[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    const maxEnd = Math.min(items.length, start + ITEMS_PER_ROUND);
    for (let characters = 0; end < maxEnd && characters < CHARACTERS_PER_ROUND; end++) {
      characters += charactersOf(items[end]);
    }
    yield items.slice(start, end);
  }
}

export const keysInRounds = (keys: readonly string[]): Generator<string[]> => inRounds(keys, (key) => key.length);
