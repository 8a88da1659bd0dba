/** A queue whose `shift` stays O(1) at any length, as an array's does not. */
export class Fifo<T> {
  private incoming: T[] = [];
  /** The oldest last. */
  private outgoing: T[] = [];

  get first(): T | undefined {
    return this.outgoing.at(-1) ?? this.incoming[0];
  }

  push(item: T): void {
    this.incoming.push(item);
  }

  shift(): T | undefined {
    if (this.outgoing.length === 0) [this.outgoing, this.incoming] = [this.incoming.reverse(), this.outgoing];
    return this.outgoing.pop();
  }
}
