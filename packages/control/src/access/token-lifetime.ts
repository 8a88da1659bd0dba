import type { Cancel } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import type { Lifetime } from './credential';
import { EndSignal } from './end-signal';

/** Until the token expires or its issuer is revoked. It holds a timer only while someone listens. */
export class TokenLifetime implements Lifetime {
  private readonly signal = new EndSignal();
  private listenerCount = 0;
  private watches: Cancel[] = [];

  constructor(
    private readonly issuer: Lifetime,
    private readonly expiresAtMs: number,
    private readonly runtime: Runtime,
  ) {}

  get isOver(): boolean {
    return this.signal.isOver || this.issuer.isOver || this.runtime.nowMs() >= this.expiresAtMs;
  }

  onEnd(listener: () => void): Cancel {
    if (this.listenerCount++ === 0) {
      const end = (): void => this.signal.end();
      this.watches = [this.issuer.onEnd(end), this.runtime.after(this.expiresAtMs - this.runtime.nowMs(), end)];
    }
    let stopListening: Cancel | undefined = this.signal.onEnd(listener);
    return () => {
      if (!stopListening) return;
      stopListening();
      stopListening = undefined;
      if (--this.listenerCount === 0) for (const cancel of this.watches) cancel();
    };
  }
}
