import { MAX_LIST_ITEMS } from '@ebbcache/commands';
import { headerOf, isOwnKey } from '@ebbcache/store';
import { bytesOf, type Member, MemberPages, PAGE_BYTES, runsOf } from './member-pages';
import { lengthOf, measureKey, type ReadDeadline, type SourceKey } from './source-keys';
import { Refusal, type SourceNode } from './source-node';
import { KeyLeft, type Reason, type Tally } from './tally';
import type { Target } from './target';
import { addMembers, countMembers, remove, setDeadline, setString, type Write } from './writes';

/** A key takes up to two fields. Few lengths of request also make few documents for the server to parse. */
const KEYS_PER_REQUEST = 100;
/** The source's refusals that concern one key. Any other ends the import. */
const REASONS_BY_REFUSAL: Record<string, Reason | undefined> = {
  NOPERM: 'forbidden',
  WRONGTYPE: 'changed',
  MOVED: 'changed',
  ASK: 'changed',
};

/** A key that has been read whole, or a container's first page. */
type Reading = { source: SourceKey } & ({ writes: Write[] } | { pages: MemberPages; first: Member[] });

/** Copies the keys of one node. It holds about a page at a time, however large the source and its containers are. */
export class Copier {
  constructor(
    private readonly node: SourceNode,
    private readonly readDeadline: ReadDeadline,
    private readonly target: Target,
    private readonly tally: Tally,
  ) {}

  async copy(names: Buffer[]): Promise<void> {
    const wanted = names.filter((name) => !isOwnKey(name.toString()));
    this.tally.own += names.length - wanted.length;
    const keys = await Promise.all(wanted.map((name) => this.forKey(name, () => measureKey(this.node, name))));
    const present = keys.filter((key) => key !== undefined).map((key) => ({ key, bytes: key.bytes + key.key.length }));
    // In order of type, so that requests repeat their documents.
    present.sort((a, b) => a.key.type.localeCompare(b.key.type));
    for (const run of runsOf(present, KEYS_PER_REQUEST, PAGE_BYTES)) await this.copyTogether(run.map(({ key }) => key));
    this.tally.scanned += names.length;
  }

  private async copyTogether(keys: SourceKey[]): Promise<void> {
    const readings = await Promise.all(keys.map((source) => this.forKey(source.key, () => this.read(source))));
    await this.writeWhole(readings.filter((reading) => reading !== undefined && 'writes' in reading));
    for (const reading of readings) {
      if (!reading || 'writes' in reading) continue;
      const { source, pages, first } = reading;
      if (await this.forKey(source.key, () => this.copyInPages(source, pages, first))) this.tally.copied++;
    }
  }

  /** Undefined if the key has gone. */
  private async read(source: SourceKey): Promise<Reading | undefined> {
    const { key, type } = source;
    if (type === 'string') {
      if (source.bytes > this.target.maxEntryBytes) throw new KeyLeft('tooLarge');
      const [value, deadlineMs] = await Promise.all([this.node.ask<Buffer | null>('GET', key), this.readDeadline(key)]);
      if (value === null || deadlineMs === undefined) return undefined;
      // Its header is no part of the value, and it may have been invalidated.
      if (headerOf(value)) throw new KeyLeft('wrapped');
      return { source, writes: [setString(key, value, deadlineMs)] };
    }
    const pages = new MemberPages(source);
    const [first, deadlineMs] = await Promise.all([pages.next(), this.readDeadline(key)]);
    if (deadlineMs === undefined || (pages.isDone && first.length === 0)) return undefined;
    if (!pages.isDone || first.length > MAX_LIST_ITEMS || bytesOf(first) > this.writeBytes)
      return { source, pages, first };
    return { source, writes: [addMembers(source, first), setDeadline(key, deadlineMs)] };
  }

  private async writeWhole(readings: { source: SourceKey; writes: Write[] }[]): Promise<void> {
    // A scan can give a key twice, and a list would get its items twice.
    const distinct = [...new Map(readings.map((reading) => [reading.source.key, reading])).values()];
    const containers = distinct.filter(({ source }) => source.type !== 'string').map(({ source }) => source.key);
    const clearing = containers.length > 0 ? [remove(containers)] : [];
    const results = await this.target.tryAll([...clearing, ...distinct.flatMap(({ writes }) => writes)]);
    const [cleared] = results.splice(0, clearing.length);
    for (const { source, writes } of distinct) {
      const own = [...(source.type === 'string' ? [] : [cleared]), ...results.splice(0, writes.length)];
      const refusal = own.find((result) => result instanceof KeyLeft);
      if (refusal) this.tally.leave(source.key, refusal.reason);
      else this.tally.copied++;
    }
  }

  /** Undefined if the key has gone. No part of it stays unless all of it does. */
  private async copyInPages(source: SourceKey, pages: MemberPages, first: Member[]): Promise<true | undefined> {
    const { key, type } = source;
    let isWhole = false;
    await this.target.runAll([remove([key])]);
    try {
      let writtenCount = 0;
      for (let members = first; ; members = await pages.next()) {
        for (const run of runsOf(members, MAX_LIST_ITEMS, this.writeBytes)) {
          const [added] = await this.target.runAll([addMembers(source, run)]);
          writtenCount += type === 'list' ? run.length : (added as number);
        }
        if (pages.isDone) break;
      }
      const [length, deadlineMs] = await Promise.all([lengthOf(source), this.readDeadline(key)]);
      if (deadlineMs === undefined) return undefined;
      if (type === 'list' && (length !== source.length || length !== writtenCount)) throw new KeyLeft('changed');
      const [storedCount] = await this.target.runAll([countMembers(source), setDeadline(key, deadlineMs)]);
      // It was evicted between two pages, and the later ones made it anew.
      if ((storedCount as number) < writtenCount) throw new KeyLeft('noRoom');
      isWhole = true;
      return true;
    } finally {
      if (!isWhole) await this.target.runAll([remove([key])]);
    }
  }

  private get writeBytes(): number {
    return Math.min(PAGE_BYTES, this.target.maxEntryBytes);
  }

  /** Counts the key if the work finds it gone or has to leave it, and then gives undefined. */
  private async forKey<Result>(name: Buffer | string, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      const result = await work();
      if (result === undefined) this.tally.gone++;
      return result;
    } catch (error) {
      const reason =
        error instanceof Refusal ? REASONS_BY_REFUSAL[error.kind] : error instanceof KeyLeft && error.reason;
      if (!reason) throw error;
      this.tally.leave(name, reason);
      return undefined;
    }
  }
}
