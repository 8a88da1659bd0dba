import { createHash } from 'node:crypto';

export type Argument = string | number;
export type Reply = Buffer | number | null | Reply[];
export type Decode<T> = (reply: Reply) => T;

export const asText = (reply: Reply): string => String(reply);
export const asTextOrNull = (reply: Reply): string | null => (reply === null ? null : reply.toString());
export const asTexts = (reply: Reply): string[] => (reply as Reply[]).map(asText);
export const asNumber = (reply: Reply): number => reply as number;
export const asBoolean = (reply: Reply): boolean => reply === 1;
export const asList = (reply: Reply): Reply[] => reply as Reply[];
export const asNothing = (): void => undefined;

/** Lua, which the backend runs as one atomic command. */
export class Script {
  readonly sha: string;

  constructor(readonly source: string) {
    this.sha = createHash('sha1').update(source).digest('hex');
  }
}

/** A command's name or a script, and then its arguments. A script's start with the number of its keys. */
export type Words = readonly [string | Script, ...Argument[]];

/** A command in flight, as the transport sees it. */
export interface PendingCall {
  readonly words: Words;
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
  sendsSource = false;
  onError: PendingCall['onError'];
  fail!: (error: Error) => void;
  private succeed!: (value: T) => void;

  constructor(
    readonly words: Words,
    private readonly decode: Decode<T>,
  ) {
    this.promise = new Promise((resolve, reject) => {
      this.succeed = resolve;
      this.fail = reject;
    });
  }

  toWritable(): string {
    const { words } = this;
    const first = words[0];
    let text: string;
    if (typeof first === 'string') text = `*${words.length}\r\n${bulk(first)}`;
    else if (this.sendsSource) text = `*${words.length + 1}\r\n${bulk('EVAL')}${bulk(first.source)}`;
    else text = `*${words.length + 1}\r\n${bulk('EVALSHA')}${bulk(first.sha)}`;
    for (let index = 1; index < words.length; index++) text += bulk(String(words[index]));
    return text;
  }

  resolve(reply: Reply): void {
    try {
      this.succeed(this.decode(reply));
    } catch (error) {
      this.fail(error as Error);
    }
  }

  reject(error: Error): void {
    this.onError?.(this, error);
  }
}

/** Whether the backend sent this error. After any other, the command may or may not have run. */
export function isReplyError(error: Error): boolean {
  return error.name === 'ReplyError';
}

function bulk(text: string): string {
  return `$${Buffer.byteLength(text)}\r\n${text}\r\n`;
}
