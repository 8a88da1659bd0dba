import { createHash } from 'node:crypto';

export type Argument = string | number | Buffer;
export type Reply = Buffer | number | null | Reply[];
export type Decode<T> = (reply: Reply) => T;

const FRAMING_CHARACTERS = 8;

export const asText = (reply: Reply): string => String(reply);
export const asTexts = (reply: Reply): string[] => (reply as Reply[]).map(asText);
export const asNumber = (reply: Reply): number => reply as number;
export const asBoolean = (reply: Reply): boolean => reply === 1;
export const asList = (reply: Reply): Reply[] => reply as Reply[];
export const asNothing = (): void => undefined;

/** For a list of names, each followed by its value. */
export function asFields(reply: Reply): Map<string, string> {
  const texts = asTexts(reply);
  return new Map(texts.flatMap((name, index) => (index % 2 === 0 ? [[name, texts[index + 1]] as const] : [])));
}

/** Lua, which the backend runs as one atomic command. */
export class Script {
  /** Scripts are constants of their modules, so these are all that a command can send. */
  static readonly declared: Script[] = [];
  readonly sha: string;
  /** If not, the keys that it reads keep their recency and frequency, where the backend allows that. */
  readonly isAccess: boolean;

  constructor(
    readonly source: string,
    { isAccess = true } = {},
  ) {
    this.isAccess = isAccess;
    this.sha = createHash('sha1').update(source).digest('hex');
    Script.declared.push(this);
  }
}

export const NO_ACCESS = { isAccess: false };

/** A command's name or a script, and then its arguments. A script's start with the number of its keys. */
export type Words = readonly [string | Script, ...Argument[]];

/** For a script whose reply can be large: the most bytes that it may answer with, which become its last argument. */
export interface Allowance {
  /** Whether it may keep the node or the socket busy for long. Other calls may overtake it. */
  readonly isHeavy: boolean;
  /** Whether the call may also store what it brings. */
  readonly stores?: boolean;
  /** Asked as the call leaves, with its even share of the connection's window. */
  bytesGiven(shareBytes: number): number;
}

/** A command in flight, as the transport sees it. */
export interface PendingCall {
  readonly words: Words;
  readonly allowance: Allowance | undefined;
  /** What the allowance came to. */
  allowedBytes: number;
  /** About the size of the request. */
  readonly characters: number;
  /** Its place among the calls that had to wait. */
  sequence: number;
  /** Whether ASKING goes before it, as its slot is on its way to the node. */
  isAsking: boolean;
  /** Called when its reply has been read, or cannot come. */
  onEnd: ((call: PendingCall) => void) | undefined;
  /** Whether a script goes as its source, since the node may not know its digest. */
  sendsSource: boolean;
  /** Called with iovalkey's error. */
  onError: ((call: PendingCall, error: Error) => void) | undefined;
  fail(error: Error): void;
}

/** Stands in for iovalkey's Command, which makes three promises and several closures and copies for each command. */
export class Call<T> implements PendingCall {
  /** iovalkey looks at the name only to spot commands that change a connection's mode. */
  readonly name = 'call';
  readonly promise: Promise<T>;
  readonly characters: number;
  allowedBytes = 0;
  sequence = 0;
  isAsking = false;
  sendsSource = false;
  onEnd: PendingCall['onEnd'];
  onError: PendingCall['onError'];
  fail!: (error: Error) => void;
  private succeed!: (value: T | Promise<T>) => void;

  constructor(
    readonly words: Words,
    private readonly decode: Decode<T | Promise<T>>,
    readonly allowance: Allowance | undefined = undefined,
  ) {
    this.characters = charactersOf(words);
    this.promise = new Promise((resolve, reject) => {
      this.succeed = resolve;
      this.fail = reject;
    });
  }

  toWritable(): string | Buffer {
    const { words } = this;
    const first = words[0];
    const count = words.length + (this.allowance ? 1 : 0);
    let text: string;
    if (typeof first === 'string') text = `*${count}\r\n${bulk(first)}`;
    else if (this.sendsSource) text = `*${count + 1}\r\n${bulk('EVAL')}${bulk(first.source)}`;
    else text = `*${count + 1}\r\n${bulk('EVALSHA')}${bulk(first.sha)}`;
    let parts: Buffer[] | undefined;
    for (let index = 1; index < words.length; index++) {
      const word = words[index];
      if (Buffer.isBuffer(word)) {
        parts ??= [];
        parts.push(Buffer.from(`${text}$${word.length}\r\n`), word);
        text = '\r\n';
      } else text += bulk(String(word));
    }
    if (this.allowance) text += bulk(String(this.allowedBytes));
    return parts ? Buffer.concat([...parts, Buffer.from(text)]) : text;
  }

  resolve(reply: Reply): void {
    try {
      this.succeed(this.decode(reply));
    } catch (error) {
      this.fail(error as Error);
    }
    this.onEnd?.(this);
  }

  reject(error: Error): void {
    this.onEnd?.(this);
    this.onError?.(this, error);
  }
}

/** Whether the backend sent this error. After any other, the command may or may not have run. */
export function isReplyError(error: Error): boolean {
  return error.name === 'ReplyError';
}

function charactersOf(words: Words): number {
  let characters = words.length * FRAMING_CHARACTERS;
  for (const word of words) if (typeof word === 'string' || Buffer.isBuffer(word)) characters += word.length;
  return characters;
}

function bulk(text: string): string {
  return `$${Buffer.byteLength(text)}\r\n${text}\r\n`;
}
