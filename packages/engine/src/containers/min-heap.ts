/** A binary heap: O(log n) to add an item or to take the first. */
export class MinHeap<T> {
  private readonly items: T[] = [];

  constructor(private readonly comesBefore: (a: T, b: T) => boolean) {}

  get first(): T | undefined {
    return this.items[0];
  }

  add(item: T): void {
    const { items } = this;
    let place = items.length;
    while (place > 0 && this.comesBefore(item, items[(place - 1) >> 1])) {
      items[place] = items[(place - 1) >> 1];
      place = (place - 1) >> 1;
    }
    items[place] = item;
  }

  removeFirst(): void {
    const { items } = this;
    const item = items.pop() as T;
    if (items.length === 0) return;
    let place = 0;
    for (let child = 1; child < items.length; child = 2 * place + 1) {
      if (child + 1 < items.length && this.comesBefore(items[child + 1], items[child])) child++;
      if (!this.comesBefore(items[child], item)) break;
      items[place] = items[child];
      place = child;
    }
    items[place] = item;
  }
}
