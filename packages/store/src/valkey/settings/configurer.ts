import { isDeepStrictEqual } from 'node:util';
import { Serial } from '../../serial';
import type { NamespaceSettings } from '../../settings/definitions';
import type { SettingLimit } from '../../status';
import type { Context } from '../context';
import { asNothing } from '../transport/call';
import type { Connection } from '../transport/connection';
import type { Node } from '../transport/node';
import { assertBackendSettings, settingUnsupported } from './limits';
import { MAPPED_NAMES, type MappedName, type NodeConfig, PARAMETERS, parameterValue } from './mapping';
import { describeRefusal, findUnwritable, limitsFrom, type Refusals, readConfig, writeConfig } from './node-config';

/** A key that these evict does not come back, so they are set only once the change is recorded. */
const EVICTING: readonly MappedName[] = ['policy', 'maxmemory'];

/** The namespace's settings as the API nodes' database has them now, or null if it is deleted. */
export type ReadStoredSettings = () => Promise<NamespaceSettings | null>;

type Values = [MappedName, string][];

/**
 * Keeps every node at the namespace's settings. A node is set when it connects and when its values change.
 *
 * This API node may have yet to hear of a change that another has made. So before it changes a node, it makes sure that
 * its settings are the stored ones, and then that nothing has changed the node while it asked.
 */
export class Configurer {
  private readonly queue = new Serial();
  private readonly appliedValues = new WeakMap<Connection, string>();
  private readonly found = new WeakMap<Node, { config: NodeConfig; refusals: Refusals }>();

  constructor(
    private readonly context: Context,
    /** Absent where no other API node can change them. */
    private readonly readStored?: ReadStoredSettings,
  ) {}

  get limits(): SettingLimit[] {
    const { shards } = this.context.deployment;
    return limitsFrom(shards.flatMap(({ primary }) => this.found.get(primary)?.refusals ?? []));
  }

  /** For each setting that the backend keeps, and has another value for than the namespace shows. */
  get notices(): string[] {
    const { settings, deployment } = this.context;
    return MAPPED_NAMES.filter((name) => settings.keptByBackend?.includes(name)).flatMap((name) => {
      const values = new Set(
        deployment.nodes.flatMap((node) => this.found.get(node)?.config.get(PARAMETERS[name]) ?? []),
      );
      const shown = parameterValue(settings, name, deployment.shards.length);
      if ([...values].every((value) => value === shown)) return [];
      return `The backend's nodes have ${PARAMETERS[name]} ${[...values].sort().join(' and ')}, which the setting ${name} cannot show. They keep that until you set it.`;
    });
  }

  /** Never rejects. A node that it misses is set on a later call. */
  readonly sync = this.queue.shared(() => this.applyToAll());

  /** Nodes that are down get the change when they come back. */
  change(settings: NamespaceSettings, commit: () => Promise<void>): Promise<void> {
    return this.queue.run(async () => {
      const { context } = this;
      assertBackendSettings(settings);
      assertBackendSettings(settings, { settings: context.settings, settingLimits: this.limits });
      // What the backend keeps could not be put back.
      const trial = this.valuesOf(context.settings)
        .map(([name]) => name)
        .filter((name) => settings[name] !== context.settings[name] && !EVICTING.includes(name));
      try {
        // A change that another API node has stored was tried there, and may be outdated already.
        if (trial.length > 0 && (await this.isUpToDate())) await this.tryOnPrimaries(settings, trial);
        await commit();
        context.settings = settings;
      } finally {
        // After a failure, this puts the old values back.
        await this.applyToAll();
      }
    });
  }

  private async tryOnPrimaries(settings: NamespaceSettings, names: readonly MappedName[]): Promise<void> {
    const values = this.valuesOf(settings).filter(([name]) => names.includes(name));
    const outcomes = await Promise.all(
      this.context.deployment.shards.map(async ({ primary }) => {
        if (primary.connection) this.appliedValues.delete(primary.connection);
        return [...((await writeConfig(primary, values).catch(asNothing)) ?? [])];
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
    const values = this.valuesOf(this.context.settings);
    if (!connection || this.appliedValues.get(connection) === values.join()) return;
    const { config, refusals } = await readConfig(node);
    const differing = values.filter(([name, value]) => (config.get(PARAMETERS[name]) ?? value) !== value);
    const toWrite = differing.filter(([name]) => !refusals.has(name));
    if (toWrite.length > 0 && this.readStored) {
      if (!(await this.isUpToDate()) || !isDeepStrictEqual((await readConfig(node)).config, config)) return;
    }
    const outcomes = await Promise.all([writeConfig(node, toWrite), findUnwritable(node, refusals)]);
    for (const [name, reply] of outcomes.flatMap((outcome) => [...outcome])) refusals.set(name, reply);
    const known = this.found.get(node)?.refusals;
    this.found.set(node, { config, refusals });
    this.appliedValues.set(connection, values.join());
    const { log, name: backendName } = this.context.host;
    for (const [name] of differing) {
      if (!refusals.has(name) || known?.has(name)) continue;
      const present = `${PARAMETERS[name]} at ${config.get(PARAMETERS[name])}`;
      log.warn(`A node of the backend "${backendName}" keeps ${present}: ${refusals.get(name)}`);
    }
  }

  private async isUpToDate(): Promise<boolean> {
    if (!this.readStored) return true;
    const stored = await this.readStored();
    return stored !== null && isDeepStrictEqual(this.valuesOf(stored), this.valuesOf(this.context.settings));
  }

  private valuesOf(settings: NamespaceSettings): Values {
    const names = MAPPED_NAMES.filter((name) => !settings.keptByBackend?.includes(name));
    return names.map((name) => [name, parameterValue(settings, name, this.context.deployment.shards.length)]);
  }
}
