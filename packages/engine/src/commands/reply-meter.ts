/** Shown each text of a reply as it is read, and throws to stop one that grows too large. */
export interface ReplyMeter {
  charge(text: string | null): void;
}
