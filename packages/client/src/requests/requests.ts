import { createField } from './document.js';
import type { Reach } from './lane.js';
import type { Scheduler } from './scheduler.js';

type Args = { key?: string; keys?: readonly string[] } & Record<string, unknown>;

const reachOf = ({ key, keys }: Args): Reach => {
  if (key !== undefined) return [key];
  return Array.isArray(keys) ? [...keys] : null;
};

/** Calls fields in one namespace. Each method is async so that a bad argument rejects, and does not throw. */
export class Requests {
  constructor(
    private readonly scheduler: Scheduler,
    private readonly namespace: string | undefined,
  ) {}

  async read<Result>(name: string, args: Args, selection?: string): Promise<Result> {
    return this.scheduler.enqueue(this.field(name, args, selection), reachOf(args), false);
  }

  async write<Result>(name: string, args: Args, selection?: string, reach = reachOf(args)): Promise<Result> {
    return this.scheduler.enqueue(this.field(name, args, selection), reach, true);
  }

  async writeAlone<Result>(name: string, args: Args & { waitMs: number }, selection: string): Promise<Result> {
    return this.scheduler.sendAlone(this.field(name, args, selection), args.waitMs);
  }

  /** `entry` is also a mutation, so it can go in the same request as the write that it follows. */
  async entry<Result>(key: string, selection: string): Promise<Result> {
    return this.scheduler.enqueue(this.field('entry', { key }, selection), [key], this.isWriting(key), true);
  }

  /** For a field that takes no namespace and touches no key. */
  async administer<Result>(name: string, args: Args, selection: string): Promise<Result> {
    return this.scheduler.enqueue(createField(name, args, selection), [], true);
  }

  isWriting(key: string): boolean {
    return this.scheduler.isWriting(key);
  }

  field(name: string, args: Args, selection?: string) {
    return createField(name, { ...args, namespace: this.namespace }, selection);
  }
}
