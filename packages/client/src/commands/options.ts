import type { CommandArguments, EntryInput as TextEntryInput } from '../command-table.js';
import type { Value } from './bytes.js';

/** A command's arguments, but for those that its method takes by position. The client picks the encoding. */
export type OptionsOf<Name extends keyof CommandArguments, Positional extends string = 'key'> = Omit<
  CommandArguments[Name],
  Positional | 'encoding'
>;

interface IfValue {
  /** Only if the key holds this value now. */
  ifValue?: Value;
}

export interface EntryInput<Held extends Value = string> extends Omit<TextEntryInput, 'value'> {
  value: Held;
}

/** At most one of these. As text, `expiresAt` is ISO 8601 with an offset. */
export interface Expiry extends OptionsOf<'expire', 'key' | 'when' | 'ifValue'> {}

export interface SetOptions extends OptionsOf<'set', 'key' | 'value' | 'ifValue'>, IfValue {}

export interface ExpireOptions extends OptionsOf<'expire', 'key' | 'ifValue'>, IfValue {}

/** A bound that is omitted is no bound. */
export interface ScoreRange extends OptionsOf<'zcount'> {}

export interface PeekOptions extends OptionsOf<'peek', 'key' | 'after'> {
  /** The `endCursor` of the page before. */
  after?: string | null;
}
