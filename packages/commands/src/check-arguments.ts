import type { Argument, ArgumentSettings, Shape } from './arguments';
import type { Declaration } from './declaration';
import { CacheError, tooLarge } from './errors';
import type { Sliced } from './sliced';

type Values = Readonly<Record<string, unknown>>;
type ListShape = Extract<Shape, { kind: 'list' }>;

/** What checking one item costs, in characters. */
const CHARACTERS_PER_ITEM = 100;
const CHARACTERS_PER_STEP = 200_000;

export interface ArgumentRules {
  readonly settings: ArgumentSettings;
  /** The most text that one command may bring. A variable that is used many times can make more than a request holds. */
  readonly maxCharacters: number;
  /** Throws FORBIDDEN. Omitted for a caller who reaches every key. */
  assertReaches?(what: 'key' | 'tag', text: string): void;
}

/** One pass over one command's arguments, which holds each to its declaration and to the caller's access. */
export class ArgumentCheck {
  /** Of all lists together, at any depth. */
  itemCount = 0;
  characterCount = 0;
  /** Where the text that `maxCharacters` bounds began. */
  private firstCharacter = 0;

  constructor(
    private readonly declaration: Declaration,
    private readonly rules: ArgumentRules,
  ) {}

  /** Checks all but the items of lists. True if there are any, and `checkItems` must follow. */
  checkSingles(values: Values): boolean {
    const { args } = this.declaration;
    let hasItems = false;
    for (const name in args) {
      const given = values[name];
      if (given == null) continue;
      const argument = args[name];
      if (argument.shape.kind !== 'list') this.checkValue(argument, given, name);
      else {
        argument.check?.(given, name, this.rules.settings);
        hasItems = true;
      }
    }
    this.declaration.check?.(values);
    return hasItems;
  }

  /** Returns the values for the driver. */
  *checkItems(values: Values): Sliced<Values> {
    let checked = values;
    for (const [name, { shape }] of Object.entries(this.declaration.args)) {
      if (shape.kind !== 'list' || values[name] == null) continue;
      const items = yield* this.checkList(shape, values[name] as readonly unknown[], name);
      if (shape.itemsFailAlone) checked = { ...checked, [name]: items };
    }
    return checked;
  }

  private *checkList({ item, itemsFailAlone }: ListShape, given: readonly unknown[], name: string): Sliced<unknown[]> {
    const outcomes: unknown[] = [];
    let pauseAtWork = this.work + CHARACTERS_PER_STEP;
    for (const value of given) {
      this.itemCount++;
      if (itemsFailAlone) outcomes.push(this.checkAlone(item, value, name));
      else this.checkValue(item, value, name);
      if (this.work < pauseAtWork) continue;
      pauseAtWork = this.work + CHARACTERS_PER_STEP;
      yield;
    }
    return outcomes;
  }

  private get work(): number {
    return this.characterCount + this.itemCount * CHARACTERS_PER_ITEM;
  }

  private checkAlone(item: Argument, value: unknown, name: string): unknown {
    this.firstCharacter = this.characterCount;
    try {
      this.checkValue(item, value, name);
      return value;
    } catch (error) {
      if (error instanceof CacheError && error.code !== 'FORBIDDEN') return error;
      throw error;
    }
  }

  private checkValue(argument: Argument, value: unknown, name: string): void {
    if (value == null) return;
    const { shape, reach } = argument;
    const { rules } = this;
    if (typeof value === 'string') {
      if (reach === 'key' || reach === 'tag') rules.assertReaches?.(reach, value);
      this.characterCount += value.length;
      if (this.characterCount - this.firstCharacter > rules.maxCharacters) {
        throw tooLarge(`With its variables filled in, a command takes at most ${rules.maxCharacters} characters.`);
      }
    }
    argument.check?.(value, name, rules.settings);
    if (shape.kind === 'record') {
      for (const part in shape.fields) this.checkValue(shape.fields[part], (value as Values)[part], part);
    } else if (shape.kind === 'list') {
      this.itemCount += (value as unknown[]).length;
      for (const item of value as unknown[]) this.checkValue(shape.item, item, name);
    }
  }
}
