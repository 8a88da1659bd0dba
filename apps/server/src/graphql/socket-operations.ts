import {
  type Context,
  createContext,
  findOverlongList,
  formatError,
  formatResult,
  LIMITS,
  schema,
  serializeResult,
  subscribeSharing,
  tooLarge,
} from '@ebbcache/api';
import { CacheError } from '@ebbcache/commands';
import { type Credential, Ending } from '@ebbcache/control';
import {
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  GraphQLError,
  getOperationAST,
  OperationTypeNode,
} from 'graphql';
import type { SubscribePayload } from 'graphql-ws';
import type { Api } from './api';
import type { SocketWriter } from './socket-writer';

type Outcome = ExecutionResult | Promise<ExecutionResult>;

/** Subscribers who share a result share its JSON. */
const serialized = new WeakMap<ExecutionResult, string>();

/** The operations of one signed-in WebSocket, over the shared documents, limits and error format. */
export class SocketOperations {
  /** Those that were not answered at once. Each ends with its answer, the client's `complete`, or the socket. */
  private readonly running = new Map<string, Ending>();
  private subscriptionCount = 0;
  private readonly stalled = new Set<() => void>();

  constructor(
    private readonly api: Api,
    private readonly credential: Credential,
    private readonly writer: SocketWriter,
    private readonly fail: (fault: unknown) => void,
  ) {}

  /** Whether a query or a mutation is in flight. */
  get isAnswering(): boolean {
    return this.running.size > this.subscriptionCount;
  }

  has(id: string): boolean {
    return this.running.has(id);
  }

  start(id: string, payload: SubscribePayload): void {
    const lifetime = new Ending();
    const context = createContext(this.api.services, this.credential, lifetime);
    try {
      const outcome = this.run(id, payload, context, lifetime);
      if (outcome instanceof Promise) {
        this.running.set(id, lifetime);
        this.writer.expect(context.budget.spentBytes);
        outcome.then((result) => this.answer(id, result, context, lifetime)).catch(this.fail);
      } else if (outcome) this.answer(id, outcome, context, lifetime);
    } catch (error) {
      if (!(error instanceof CacheError || error instanceof GraphQLError)) throw error;
      this.refuse(id, [error]);
    }
  }

  end(id: string): void {
    const lifetime = this.running.get(id);
    this.running.delete(id);
    lifetime?.end();
    // So that a server which is stopping looks again at what is left.
    this.writer.expect(0);
  }

  endAll(): void {
    for (const id of this.running.keys()) this.end(id);
  }

  resumeSubscriptions(): void {
    if (this.stalled.size > 0 && !this.isStalled) for (const resume of this.stalled) resume();
  }

  /** A subscription takes its next result only once the last have left, so a slow reader skips rather than queues. */
  private get isStalled(): boolean {
    return this.writer.unsentBytes > LIMITS.smallMessageBytes;
  }

  /** Undefined if it was refused, or is a subscription. */
  private run(id: string, payload: SubscribePayload, context: Context, lifetime: Ending): Outcome | undefined {
    const { query, operationName, variables } = payload;
    const overlong = findOverlongList(variables);
    if (overlong) throw overlong;
    if (this.running.size >= LIMITS.operationsPerConnection) {
      throw tooLarge(`A connection has at most ${LIMITS.operationsPerConnection} operations in flight.`);
    }
    const compiled = this.api.documents.compiled(query, operationName ?? undefined)?.run(context, variables);
    if (compiled) return compiled;

    const { ast, errors } = this.api.documents.prepare(query);
    if (errors.length > 0) return void this.refuse(id, errors);
    const operation = getOperationAST(ast, operationName);
    if (!operation) {
      const extensions = { code: 'OPERATION_RESOLUTION_FAILURE' };
      throw new GraphQLError('Could not determine what operation to execute.', { extensions });
    }
    const args = { schema, document: ast, operationName, variableValues: variables, contextValue: context };
    if (operation.operation !== OperationTypeNode.SUBSCRIPTION) return execute(args);
    if (this.subscriptionCount >= LIMITS.subscriptionsPerConnection) {
      throw tooLarge(`A connection has at most ${LIMITS.subscriptionsPerConnection} subscriptions.`);
    }
    this.running.set(id, lifetime);
    this.subscriptionCount++;
    lifetime.onEnd(() => this.subscriptionCount--);
    this.stream(id, args, query, lifetime).catch(this.fail);
    return undefined;
  }

  private async stream(id: string, args: ExecutionArgs, query: string, lifetime: Ending): Promise<void> {
    const results = await subscribeSharing(args, query);
    if (Symbol.asyncIterator in results) {
      const close = (): void => void results.return?.().catch(this.fail);
      if (lifetime.isOver) close();
      else lifetime.onEnd(close);
      for await (const result of results) {
        if (lifetime.isOver) break;
        const shared = serialized.get(result);
        // Only the first to get a shared reading has made room for it. The others may skip it, as a slow reader does.
        if (shared && shared.length > LIMITS.smallMessageBytes && this.api.services.transit.isFull) continue;
        const json = shared ?? this.serialize(result);
        serialized.set(result, json);
        this.sendResult(id, json);
        if (this.isStalled) await this.whenTaken(lifetime);
      }
    } else if (!lifetime.isOver) this.sendResult(id, this.serialize(results));
    if (!lifetime.isOver) this.complete(id, lifetime);
  }

  private whenTaken(lifetime: Ending): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        this.stalled.delete(resume);
        stopWatching();
        resolve();
      };
      const stopWatching = lifetime.onEnd(resume);
      this.stalled.add(resume);
    });
  }

  private answer(id: string, result: ExecutionResult, context: Context, lifetime: Ending): void {
    if (lifetime.isOver) return;
    this.sendResult(id, this.serialize(result));
    this.api.metrics.observeRequest(context.startedAtMs);
    this.complete(id, lifetime);
  }

  private serialize(result: ExecutionResult): string {
    return serializeResult(formatResult(result, this.api.reportFault));
  }

  private sendResult(id: string, json: string): void {
    this.writer.send(`{"id":${JSON.stringify(id)},"type":"next","payload":${json}}`);
  }

  private complete(id: string, lifetime: Ending): void {
    this.running.delete(id);
    lifetime.end();
    this.writer.send(`{"id":${JSON.stringify(id)},"type":"complete"}`);
  }

  private refuse(id: string, errors: readonly Error[]): void {
    const payload = errors.map((error) => formatError(error, this.api.reportFault));
    this.writer.send(JSON.stringify({ id, type: 'error', payload }));
  }
}
