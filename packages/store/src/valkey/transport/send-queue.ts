import type { PendingCall } from './call';
import { Fifo } from './fifo';
import { ReplyWindow } from './reply-window';

export const MAX_CALLS = 100_000;
const MAX_CHARACTERS = 128 * 1024 * 1024;
/** Requests are encoded as they leave, so this bounds one step of the process. */
const MAX_CHARACTERS_IN_FLIGHT = 2 * 1024 * 1024;
/** Each may take the node milliseconds, whatever the size of its reply. */
const MAX_HEAVY_IN_FLIGHT = 8;
/** A count, a status, or the framing of a longer reply. */
const SHORT_REPLY_BYTES = 32;
/** So that a call on an idle connection leaves room for the next ones. */
const MIN_SHARES = 4;

/**
 * Decides when the calls of one connection leave. A node evicts only as it starts a command, so a call leaves only
 * while the replies before it fit the window. One that is larger than the window thus has nothing behind it until it
 * has been read.
 *
 * Ordinary calls keep their order. Heavy ones wait apart, and after each of them a window of ordinary calls may go
 * first. A heavy call overtakes nothing, so a read sees every write that was asked for before it.
 */
export class SendQueue {
  readonly window = new ReplyWindow();
  private readonly ordinary = new Fifo<PendingCall>();
  private readonly heavy = new Fifo<PendingCall>();
  /** Waiting or in flight. */
  private readonly held = { calls: 0, characters: 0 };
  private readonly inFlight = { calls: 0, heavyCalls: 0, characters: 0, replyBytes: 0 };
  private overtakingBytesLeft = 0;
  private lastSequence = 0;
  private isDraining = false;

  constructor(private readonly write: (call: PendingCall) => void) {}

  get isFull(): boolean {
    return this.held.calls >= MAX_CALLS || this.held.characters > MAX_CHARACTERS;
  }

  add(call: PendingCall): void {
    const { held } = this;
    const isHeavy = call.allowance?.isHeavy;
    const isNoneWaiting = held.calls === this.inFlight.calls;
    held.calls++;
    held.characters += call.characters;
    if (isNoneWaiting && !isHeavy && this.hasRoom) this.start(call);
    else {
      call.sequence = ++this.lastSequence;
      (isHeavy ? this.heavy : this.ordinary).push(call);
      this.drain();
    }
  }

  get hasRoom(): boolean {
    return this.inFlight.replyBytes < this.window.bytes && this.inFlight.characters < MAX_CHARACTERS_IN_FLIGHT;
  }

  private drain(): void {
    // On a closed connection each call ends as it starts, which would recurse.
    if (this.isDraining) return;
    this.isDraining = true;
    while (this.hasRoom) {
      const call = (this.isHeavyNext() ? this.heavy : this.ordinary).shift();
      if (!call) break;
      this.start(call);
    }
    this.isDraining = false;
  }

  private isHeavyNext(): boolean {
    const [heavy, ordinary] = [this.heavy.first, this.ordinary.first];
    if (!heavy || this.inFlight.heavyCalls >= MAX_HEAVY_IN_FLIGHT) return false;
    return !ordinary || (heavy.sequence < ordinary.sequence && this.overtakingBytesLeft <= 0);
  }

  private start(call: PendingCall): void {
    const { inFlight, window } = this;
    const { allowance } = call;
    if (!allowance || allowance.stores) window.noteStored(call.characters);
    if (allowance)
      call.allowedBytes = Math.floor(allowance.bytesGiven(window.bytes / Math.max(MIN_SHARES, this.held.calls)));
    const replyBytes = call.allowedBytes + SHORT_REPLY_BYTES;
    inFlight.calls++;
    inFlight.characters += call.characters;
    inFlight.replyBytes += replyBytes;
    if (allowance?.isHeavy) {
      inFlight.heavyCalls++;
      this.overtakingBytesLeft = window.bytes;
    } else this.overtakingBytesLeft -= replyBytes;
    call.onEnd = this.end;
    this.write(call);
  }

  private readonly end = (call: PendingCall): void => {
    const { inFlight, held } = this;
    held.calls--;
    held.characters -= call.characters;
    inFlight.calls--;
    inFlight.characters -= call.characters;
    inFlight.replyBytes -= call.allowedBytes + SHORT_REPLY_BYTES;
    if (call.allowance?.isHeavy) inFlight.heavyCalls--;
    if (held.calls > inFlight.calls) this.drain();
  };
}
