import type { ContainerType, Range, StoredMember, Text } from '@ebbcache/commands';
import type { Argument, Reply, Script } from '../transport/call';
import type { BoundedReader, Offer } from './bounded-reader';
import { PackedTexts } from './packed-texts';
import { LIST_PAGE, SCANNED_PAGE, SORTED_SET_PAGE } from './page-scripts';
import { scoreOf } from './values';

/** The members to read. A hash or a set has no order, and so no range. */
export interface Selection extends Range {
  readonly key: string;
  readonly type: ContainerType;
  readonly rev?: boolean | null;
  /** As ZCOUNT takes them. The range then counts among the members within these. */
  readonly scores?: readonly [min: string, max: string];
}

export interface PageSize extends Offer {
  readonly members: number;
}

export interface MemberPage {
  /** Of the whole container. */
  readonly length: number;
  readonly texts: PackedTexts;
  /** Null at the end. */
  readonly next: string | null;
}

export const FIRST_PLACE = '';

/** Null if the container has changed so that the read cannot go on from the place. */
export function fetchPage(
  reader: BoundedReader,
  selection: Selection,
  { size, place, isCounted }: { size: PageSize; place: string; isCounted: boolean },
): Promise<MemberPage | null> {
  const [script, ...own] = scriptFor(selection);
  return reader.read([script, 1, selection.key, Number(isCounted), size.members, place, ...own], size, asPage);
}

function scriptFor({ type, start, stop, rev, scores = ['', ''] }: Selection): [Script, ...Argument[]] {
  if (type === 'HASH') return [SCANNED_PAGE, 'HLEN', 'HSCAN', 2];
  if (type === 'SET') return [SCANNED_PAGE, 'SCARD', 'SSCAN', 1];
  return type === 'LIST' ? [LIST_PAGE, start, stop] : [SORTED_SET_PAGE, start, stop, rev ? 1 : 0, ...scores];
}

function asPage(reply: Reply): MemberPage | null {
  if (reply === null) return null;
  const [length, packed, next] = reply as [number, Buffer, Buffer];
  return { length, texts: new PackedTexts(packed), next: next.length === 0 ? null : next.toString() };
}

/** Reads the member whose first text is the present one. */
export type MemberDecoder<T> = (texts: PackedTexts) => T;

export const asName: MemberDecoder<Text> = (texts) => texts.text();
export const asField: MemberDecoder<StoredMember> = (texts) => [texts.text(), texts.nextText()];
export const asScored: MemberDecoder<StoredMember> = (texts) => [texts.text(), scoreOf(String(texts.nextText()))];
