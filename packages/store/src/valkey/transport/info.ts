import type { Reply } from './call';

/** What INFO or CLUSTER INFO said. */
export class Info {
  private readonly fields = new Map<string, string>();

  constructor(text = '') {
    for (const line of text.split('\r\n')) {
      const colon = line.indexOf(':');
      if (colon > 0) this.fields.set(line.slice(0, colon), line.slice(colon + 1));
    }
  }

  text(name: string): string {
    return this.fields.get(name) ?? '';
  }

  /** 0 if it is not there. */
  number(name: string): number {
    return Number(this.text(name)) || 0;
  }

  /** One part of a field such as `db0:keys=1,expires=0`. */
  part(name: string, part: string): string | undefined {
    const pairs = this.text(name).split(',');
    return pairs.find((pair) => pair.startsWith(`${part}=`))?.slice(part.length + 1);
  }

  count(name: string, part: string): number {
    return Number(this.part(name, part)) || 0;
  }
}

/** What `maxmemory` is compared with. */
export function usedMemoryOf(info: Info): number {
  return info.number('used_memory') - info.number('mem_not_counted_for_evict');
}

export const asInfo = (reply: Reply): Info => new Info(String(reply));
