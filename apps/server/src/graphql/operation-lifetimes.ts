import type { Lifetime } from '@ebbcache/control';

/**
 * Ends each operation of a WebSocket with the socket, or when the client sends its `complete`. graphql-ws has no hook
 * for that message: it only drops the id from its own list, so those that wait look at the list again.
 */
export class OperationLifetimes {
  private readonly checks = new Set<() => void>();

  constructor(private readonly socket: Lifetime) {}

  /** `running` is graphql-ws's list. It costs nothing more unless the operation waits, as most never do. */
  of(id: string, running: object): Lifetime {
    const { socket, checks } = this;
    return {
      get isOver() {
        return socket.isOver || !(id in running);
      },
      onEnd(listener) {
        const stopWatchingSocket = socket.onEnd(listener);
        const cancel = (): void => {
          stopWatchingSocket();
          checks.delete(check);
        };
        const check = (): void => {
          if (id in running) return;
          cancel();
          listener();
        };
        if (!this.isOver) checks.add(check);
        return cancel;
      },
    };
  }

  /** Call once graphql-ws has been handed the message. Searching its text spares a second parse. */
  afterMessage(text: string): void {
    if (this.checks.size > 0 && text.includes('"complete"')) for (const check of this.checks) check();
  }
}
