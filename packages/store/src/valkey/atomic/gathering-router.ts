import { type Allowance, Call, type Decode, type Words } from '../transport/call';
import { type Route, Router } from '../transport/router';

/** Keeps the calls that commands make, and sends none. Whoever sends them together settles each. */
export class GatheringRouter extends Router {
  private calls: Call<unknown>[] | undefined = [];

  /** The calls so far, in order. There can be no more. */
  seal(): Call<unknown>[] {
    const { calls = [] } = this;
    this.calls = undefined;
    return calls;
  }

  override call<T>(_route: Route, words: Words, decode: Decode<T | Promise<T>>, allowance?: Allowance): Promise<T> {
    if (!this.calls) return Promise.reject(new Error('A command made a second round trip in an atomic operation.'));
    const call = new Call<T>(words, decode, allowance);
    this.calls.push(call as Call<unknown>);
    return call.promise;
  }
}
