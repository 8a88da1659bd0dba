import { Serial } from '../../serial';
import type { NamespaceSettings } from '../../settings/definitions';
import type { SettingLimit } from '../../status';
import type { Context } from '../context';
import { asNothing } from '../transport/call';
import type { Connection } from '../transport/connection';
import type { Node } from '../transport/node';
import { assertBackendSettings, settingUnsupported } from './limits';
import { MAPPED_NAMES, type MappedName, PARAMETERS, parameterValue } from './mapping';
import { describeRefusal, limitsFrom, type Refusals, readConfig, writeConfig } from './node-config';

/** A key that these evict does not come back, so they are set only once the change is recorded. */
const EVICTING: readonly MappedName[] = ['policy', 'maxmemory'];

/**
 * Keeps every node at the namespace's settings. A node is set when it connects and when its values change, and not
 * in between: an API node that has yet to hear of a change must not undo it.
 */
export class Configurer {
  private readonly queue = new Serial();
  private readonly appliedValues = new WeakMap<Connection, string>();
  private readonly refusals = new WeakMap<Node, Refusals>();

  constructor(private readonly context: Context) {}

  get limits(): SettingLimit[] {
    return limitsFrom(this.context.deployment.shards.flatMap(({ primary }) => this.refusals.get(primary) ?? []));
  }

  /** Never rejects. A node that it misses is set on a later call. */
  readonly sync = this.queue.shared(() => this.applyToAll());

  /** Nodes that are down get the change when they come back. */
  change(settings: NamespaceSettings, commit: () => Promise<void>): Promise<void> {
    return this.queue.run(async () => {
      const { context } = this;
      assertBackendSettings(settings);
      assertBackendSettings(settings, { settings: context.settings, settingLimits: this.limits });
      const trial = MAPPED_NAMES.filter(
        (name) => settings[name] !== context.settings[name] && !EVICTING.includes(name),
      );
      try {
        await this.tryOnPrimaries(settings, trial);
        await commit();
        context.settings = settings;
      } finally {
        // After a failure, this puts the old values back.
        await this.applyToAll();
      }
    });
  }

  private async tryOnPrimaries(settings: NamespaceSettings, names: readonly MappedName[]): Promise<void> {
    if (names.length === 0) return;
    const outcomes = await Promise.all(
      this.context.deployment.shards.map(async ({ primary }) => {
        if (primary.connection) this.appliedValues.delete(primary.connection);
        return [...((await writeConfig(primary, this.valuesOf(settings, names)).catch(asNothing)) ?? [])];
      }),
    );
    for (const [name, reply] of outcomes.flat()) throw settingUnsupported(name, describeRefusal(reply));
  }

  private async applyToAll(): Promise<void> {
    const { deployment } = this.context;
    if (deployment.shards.length === 0) return;
    await Promise.all(deployment.nodes.map((node) => this.applyTo(node).catch(asNothing)));
  }

  private async applyTo(node: Node): Promise<void> {
    const { connection } = node;
    const values = this.valuesOf(this.context.settings, MAPPED_NAMES);
    if (!connection || this.appliedValues.get(connection) === values.join()) return;
    const { config, refusals } = await readConfig(node);
    const known = this.refusals.get(node);
    for (const [name, reply] of await writeConfig(
      node,
      values.filter(([name]) => !refusals.has(name)),
    )) {
      refusals.set(name, reply);
    }
    this.refusals.set(node, refusals);
    this.appliedValues.set(connection, values.join());
    const { log, name: backendName } = this.context.host;
    for (const [name, value] of values) {
      const present = config.get(PARAMETERS[name]) ?? value;
      if (!refusals.has(name) || known?.has(name) || present === value) continue;
      log.warn(`A node of the backend "${backendName}" keeps ${PARAMETERS[name]} at ${present}: ${refusals.get(name)}`);
    }
  }

  private valuesOf(settings: NamespaceSettings, names: readonly MappedName[]): [MappedName, string][] {
    return names.map((name) => [name, parameterValue(settings, name, this.context.deployment.shards.length)]);
  }
}
