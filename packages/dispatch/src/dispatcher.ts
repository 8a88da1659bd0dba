import {
  type ArgsOf,
  ArgumentCheck,
  type ArgumentRules,
  COMMANDS,
  type CommandName,
  countNamedKeys,
  type Declaration,
  mapOutcome,
  type Outcome,
  type Prefixes,
  type ResultOf,
  type Sliced,
  settle,
} from '@ebbcache/commands';
import { BURST_KEYS, type Namespace, type Namespaces } from '@ebbcache/control';
import { assertLive, assertWithin, findNamespace, requirePrefixes } from './access';
import { costOfArguments, costOfReply } from './cost';
import { maxRequestBytes } from './message-limits';
import type { Request } from './request';
import { type CallerHost, RequestCaller } from './request-caller';

/** A command whose caller may use it, on its way to the driver. */
interface Invocation {
  readonly request: Request;
  readonly name: CommandName;
  readonly declaration: Declaration;
  readonly namespace: Namespace;
  readonly prefixes: Prefixes;
  readonly check: ArgumentCheck;
}

/**
 * The one way from any transport to any driver, as `processCommand` is in Valkey. From a command's declaration alone it
 * finds the namespace, checks the level and every key and tag, holds the arguments to their limits, charges the rate
 * limit, gives the driver the reply's budget, and takes out of the result what the caller may not see. So a transport
 * only decodes and encodes, and a driver only stores. A command with no list is dispatched without a generator or a
 * promise, and one with lists is checked in slices.
 */
export class Dispatcher {
  constructor(
    private readonly namespaces: Namespaces,
    private readonly host: CallerHost,
  ) {}

  dispatch<Name extends CommandName>(
    request: Request,
    namespaceName: string | null | undefined,
    name: Name,
    args: ArgsOf<Name>,
  ): Outcome<ResultOf<Name>> {
    const { credential } = request;
    // A request may have been read, or may have waited, for longer than its credential lasted.
    assertLive(credential);
    const declaration = COMMANDS[name];
    const namespace = findNamespace(this.namespaces, credential, namespaceName);
    const prefixes = requirePrefixes(credential, namespace, declaration.access);
    const rules: ArgumentRules = {
      settings: namespace.settings,
      maxCharacters: maxRequestBytes(credential),
      assertReaches: prefixes.includes('')
        ? undefined
        : (what, text) => assertWithin(prefixes, what, text, declaration.access),
    };
    const check = new ArgumentCheck(declaration, rules, args);
    const invocation = { request, name, declaration, namespace, prefixes, check };
    const outcome = check.checkSingles() ? this.runWithLists(invocation) : this.run(invocation);
    return outcome as Outcome<ResultOf<Name>>;
  }

  /** Call when the reply to a query or a mutation is made. */
  chargeReply({ credential, reply }: Request): void {
    credential.facts.allowance?.owe(costOfReply(reply.spentBytes));
  }

  private *runWithLists(invocation: Invocation): Sliced<unknown> {
    yield* invocation.check.checkItems();
    assertLive(invocation.request.credential);
    this.namespaces.assertRunning(invocation.namespace);
    return yield* settle(this.run(invocation));
  }

  private run({ request, name, declaration, namespace, prefixes, check }: Invocation): Outcome<unknown> {
    const { allowance } = request.credential.facts;
    const { cost, returns } = declaration;
    let args = check.values;
    if (allowance) {
      const namedKeys = countNamedKeys(declaration, args) || 1;
      allowance.spend(namedKeys);
      // As a debt, so that no command is too large ever to run.
      allowance.owe(costOfArguments(check, namedKeys));
      args = cost?.withinBurst?.(args, BURST_KEYS) ?? args;
    }
    const caller = new RequestCaller(prefixes, request, this.host);
    const outcome = namespace.store.execute(name, args as ArgsOf<CommandName>, caller);
    if (!cost?.ofResult && !returns.restrict) return outcome;
    return mapOutcome<unknown, unknown>(outcome, (result) => {
      allowance?.owe(cost?.ofResult?.(result) ?? 0);
      return returns.restrict && !prefixes.includes('') ? returns.restrict(result, prefixes) : result;
    });
  }
}
