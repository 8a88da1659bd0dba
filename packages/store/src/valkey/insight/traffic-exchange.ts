import { randomInt } from 'node:crypto';
import { decodeMessage, encodeMessage, type NodeMessage, type SentMessage } from '@ebbcache/insight';
import { channelOf } from '../events/channels';
import { asNumber } from '../transport/call';
import type { Deployment } from '../transport/deployment';

/** While a node seems to be alone it still tries this often, in case another's messages cannot reach it. */
const TRY_ALONE_EVERY_MS = 5000;
/** Further ones are dropped, so that a slow backend makes no queue. */
const MAX_UNANSWERED_MESSAGES = 8;

/** Passes messages between API nodes. A node that is alone sends next to none. */
export class TrafficExchange {
  readonly ownId = randomInt(2 ** 48 - 1);
  private silentUntilMs = 0;
  private unansweredCount = 0;
  private heardCount = 0;

  constructor(private readonly deployment: Deployment) {}

  /** `isGreeting` sends it even if no other node is known. False if it was dropped. */
  send(message: NodeMessage, isGreeting = false): boolean {
    const { shards, host } = this.deployment;
    const primary = shards.find((shard) => shard.primary.connection)?.primary;
    const isWanted = isGreeting || host.runtime.monotonicMs() >= this.silentUntilMs;
    if (!primary || !isWanted || this.unansweredCount >= MAX_UNANSWERED_MESSAGES) return false;
    this.unansweredCount++;
    const heardBefore = this.heardCount;
    void primary
      .ask(
        ['PUBLISH', channelOf('traffic', primary, host), encodeMessage({ ...message, sender: this.ownId })],
        asNumber,
      )
      .catch(() => 0)
      .then((listenerCount) => {
        this.unansweredCount--;
        const isAlone = listenerCount <= 1 && this.heardCount === heardBefore;
        this.silentUntilMs = isAlone ? host.runtime.monotonicMs() + TRY_ALONE_EVERY_MS : 0;
      });
    return true;
  }

  /** Undefined unless it is another node's. */
  receive(bytes: Buffer): SentMessage | undefined {
    const message = decodeMessage(bytes);
    if (!message || message.sender === this.ownId) return undefined;
    this.heardCount++;
    this.silentUntilMs = 0;
    return message;
  }
}
