const STORES_AT_ONCE = 8;

/** A few at a time, as each may hold a file and a buffer. One that fails does not stop the others. */
export async function forEachOf<T>(items: T[], task: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.values();
  const failures: Error[] = [];
  const work = async (): Promise<void> => {
    for (const item of waiting) await task(item).catch((error) => failures.push(error));
  };
  await Promise.all(Array.from({ length: STORES_AT_ONCE }, work));
  if (failures.length > 0) throw new Error(failures.map(({ message }) => message).join('; '));
}
