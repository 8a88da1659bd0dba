import type { CacheError, ReplyMeter } from '@ebbcache/commands';
import type { Lifetime } from '@ebbcache/control';
import { type FieldNode, type GraphQLResolveInfo, Kind, type SelectionSetNode } from 'graphql';
import { LIMITS, tooLarge } from './limits';
import { Hold, type Transit, transitFull } from './transit';

/** The least that JSON adds to a name or a value. */
const PUNCTUATION_BYTES = 3;
/** The least that an error's location, path and code add to its message. */
const ERROR_BYTES = 100;

interface SelectionWeight {
  nameBytes: number;
  /** How often each field appears, under any alias. */
  mentions: Map<string, number>;
}

const weights = new WeakMap<FieldNode, SelectionWeight>();

export function responseTooLarge(): CacheError {
  return tooLarge(`The response would be over ${LIMITS.responseBytes} bytes (64 MiB). Ask for less at once.`);
}

/**
 * Counts a reply's size while it is being built, so that a small query cannot make the server gather gigabytes.
 * It counts low; the exact size is checked when the reply is serialised.
 */
export class ReplyBudget implements ReplyMeter {
  spentBytes = 0;
  private hold: Hold | undefined;
  private isTransitFull = false;

  /** A large reply counts as in transit until `connection` is over. */
  constructor(
    private readonly transit: Transit,
    private readonly connection: Lifetime,
  ) {}

  /** For the next item of a subscription. */
  restart(): void {
    this.spentBytes = 0;
    this.isTransitFull = false;
    this.hold?.release();
  }

  /** Call before reading a value, so that a reply that is already too large reads no more. */
  assertRoom(): void {
    if (this.spentBytes > LIMITS.responseBytes) throw responseTooLarge();
    if (this.isTransitFull) throw transitFull();
  }

  charge(text: string | null): void {
    this.spend((text?.length ?? 0) + PUNCTUATION_BYTES);
  }

  /** For a field that returns `count` objects. `textBytes` gives the total size of each of their long fields. */
  chargeObjects(info: GraphQLResolveInfo, count: number, textBytes: Readonly<Record<string, number>> = {}): void {
    const { nameBytes, mentions } = weigh(info);
    let bytes = nameBytes * count;
    // Text that was read costs time even if no field shows it.
    for (const field in textBytes) bytes += textBytes[field] * (mentions.get(field) ?? 1);
    this.spend(bytes);
  }

  /** Never throws: these writes are done, so their outcomes are reported. */
  countOutcomes(outcomes: readonly (boolean | Error)[]): void {
    for (const outcome of outcomes) {
      this.spentBytes += outcome instanceof Error ? outcome.message.length + ERROR_BYTES : 'true,'.length;
    }
  }

  /** Once the reply is made, its real size is what is in transit. */
  settle(replyLength: number): void {
    if (this.hold || replyLength > LIMITS.smallMessageBytes) this.holdBytes(replyLength);
  }

  private spend(bytes: number): void {
    this.spentBytes += bytes;
    if (this.spentBytes <= LIMITS.smallMessageBytes) return;
    if (this.spentBytes <= LIMITS.responseBytes && !this.isTransitFull) {
      if (this.holdBytes(this.spentBytes)) return;
      this.isTransitFull = true;
    }
    // It reads no more from here on, and `settle` counts what is left of it.
    this.hold?.release();
    this.assertRoom();
  }

  /** False if there is no room for them, or nobody left to take them. */
  private holdBytes(bytes: number): boolean {
    if (this.connection.isOver) return false;
    if (!this.hold) {
      this.hold = new Hold(this.transit);
      this.connection.onEnd(this.hold.release);
    }
    return this.hold.resize(bytes);
  }
}

function weigh({ fieldNodes, fragments }: GraphQLResolveInfo): SelectionWeight {
  const known = fieldNodes.length === 1 ? weights.get(fieldNodes[0]) : undefined;
  if (known) return known;
  const weight: SelectionWeight = { nameBytes: 0, mentions: new Map() };
  const seen = new Set<string>();
  const add = (selectionSet: SelectionSetNode | undefined, path: string): void => {
    for (const selection of selectionSet?.selections ?? []) {
      if (selection.kind === Kind.FRAGMENT_SPREAD) add(fragments[selection.name.value].selectionSet, path);
      else if (selection.kind === Kind.INLINE_FRAGMENT) add(selection.selectionSet, path);
      else {
        const { value: name } = selection.alias ?? selection.name;
        // Fields of one name merge, and are sent once.
        if (!seen.has(`${path}.${name}`)) {
          seen.add(`${path}.${name}`);
          weight.nameBytes += name.length + 2 * PUNCTUATION_BYTES;
          weight.mentions.set(selection.name.value, (weight.mentions.get(selection.name.value) ?? 0) + 1);
        }
        add(selection.selectionSet, `${path}.${name}`);
      }
    }
  };
  for (const node of fieldNodes) add(node.selectionSet, '');
  if (fieldNodes.length === 1) weights.set(fieldNodes[0], weight);
  return weight;
}
