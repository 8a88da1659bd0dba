import type { Writable } from 'node:stream';
import type { Cancel } from '@ebbcache/commands';
import type { Lifetime } from '@ebbcache/control';

/** Until a response closes. It adds no listener unless asked, as most requests never do. */
export class StreamLifetime implements Lifetime {
  constructor(private readonly stream: Writable) {}

  get isOver(): boolean {
    return this.stream.destroyed;
  }

  onEnd(listener: () => void): Cancel {
    this.stream.once('close', listener);
    return () => this.stream.off('close', listener);
  }
}
