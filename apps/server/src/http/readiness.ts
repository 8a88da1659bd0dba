import type { ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { LoadProgress } from '@ebbcache/control';
import { JSON_TYPE, sendJson } from './responses';

/** Whether the namespaces are loaded. Until they are, API requests wait here, each on a connection of its own. */
export class Readiness {
  isReady = false;
  /** It still serves, but wants no more requests. */
  isDraining = false;
  progress: LoadProgress | undefined;
  private readonly waiting = new Map<Duplex, () => void>();

  hold(connection: Duplex, proceed: () => void): void {
    this.waiting.set(connection, proceed);
    connection.on('error', () => undefined).once('close', () => this.waiting.delete(connection));
  }

  becomeReady(): void {
    this.isReady = true;
    for (const proceed of this.waiting.values()) proceed();
    this.waiting.clear();
  }

  /** For a stop during loading. */
  dropWaiting(): void {
    for (const connection of this.waiting.keys()) connection.destroy();
  }

  /** /readyz needs no credential, so it names no namespace. */
  answer(response: ServerResponse): void {
    const loading = { status: 'loading', ...this.progress, namespace: undefined };
    const body = this.isReady ? { status: this.isDraining ? 'stopping' : 'ready' } : loading;
    sendJson(response, body.status === 'ready' ? 200 : 503, JSON_TYPE, JSON.stringify(body));
  }
}
