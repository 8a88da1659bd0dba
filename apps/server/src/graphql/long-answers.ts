import { byteLengthOf, type Json } from '@ebbcache/api';

/** JSON never holds it. */
const PLACEHOLDER = '\0';
/** What Yoga's multipart form says of a part that is only the placeholder. */
const PLACEHOLDER_LENGTH = /Content-Length: 1(?=\r\n|$)/;

/** Yoga frames strings, and a long answer must never be one. So Yoga frames a placeholder, and this puts the answer in. */
export class LongAnswers {
  private readonly waiting: (readonly Buffer[])[] = [];

  /** What Yoga is to send for the answer. */
  textFor(json: Json): string {
    if (typeof json === 'string') return json;
    this.waiting.push(json);
    return PLACEHOLDER;
  }

  /** The bytes to send for a part of Yoga's output, which holds at most one placeholder. */
  fillIn(part: Uint8Array): readonly Buffer[] {
    const bytes = Buffer.from(part.buffer, part.byteOffset, part.length);
    const [answer] = this.waiting;
    if (!answer) return [bytes];
    const text = bytes.toString().replace(PLACEHOLDER_LENGTH, () => `Content-Length: ${byteLengthOf(answer)}`);
    const [before, after] = text.split(PLACEHOLDER);
    if (after === undefined) return [Buffer.from(text)];
    this.waiting.shift();
    return [Buffer.from(before), ...answer, Buffer.from(after)];
  }
}
