import { type Feed, type Outcome, type Sliced, settle } from '@ebbcache/commands';

/** A subscription that goes on in the namespace's new store when a move closes the old one. */
export class FollowingFeed<T> implements Feed<T> {
  private cursor: string | undefined;
  private isClosed = false;

  constructor(
    private feed: Feed<T>,
    /** Undefined unless the feed's store has been replaced. */
    private reopen: ((cursor: string | undefined) => Outcome<Feed<T>> | undefined) | undefined,
  ) {}

  *next(): Sliced<T | undefined> {
    let item: T | undefined;
    try {
      item = yield* this.feed.next();
    } catch (error) {
      if (!(yield* this.follow())) throw error;
      return yield* this.next();
    }
    if (item === undefined) return (yield* this.follow()) ? yield* this.next() : undefined;
    // The new store does not know the old one's cursor, and so tells of the gap.
    this.cursor = (item as { cursor?: string }).cursor;
    return item;
  }

  /** Only a feed of states has it. */
  get putBack(): (() => void) | undefined {
    return this.feed.putBack?.bind(this.feed);
  }

  close(): void {
    this.isClosed = true;
    this.feed.close();
  }

  private *follow(): Sliced<boolean> {
    const reopened = this.isClosed ? undefined : this.reopen?.(this.cursor);
    if (!reopened) return false;
    this.reopen = undefined;
    this.feed.close();
    this.feed = yield* settle(reopened);
    if (this.isClosed) this.feed.close();
    return true;
  }
}
