import { hash, randomBytes, randomUUID } from 'node:crypto';
import { assertName, badInput, CacheError } from '@ebbcache/commands';
import { type Runtime, Serial } from '@ebbcache/store';
import type { ApiKeyRow, Database } from '../database';
import { fetched, saved } from '../database/saved';
import { type Access, Credential } from './credential';
import { EndSignal } from './end-signal';

const MAX_API_KEYS = 10_000;
const MAX_NAME_LENGTH = 100;

export type ApiKey = Omit<ApiKeyRow, 'secretHash'>;

interface LiveKey {
  readonly row: ApiKeyRow;
  readonly credential: Credential;
  readonly revocation: EndSignal;
}

/** A secret is 192 random bits, so a fast hash with no salt hides it as well as a slow one would. */
export const hashOfSecret = (secret: string): string => hash('sha256', secret, 'base64url');

/** The API keys, all held in memory, so that checking one never waits for the database. */
export class ApiKeys {
  private readonly byId = new Map<string, LiveKey>();
  private readonly byHash = new Map<string, Credential>();
  private creatingCount = 0;
  /** So that a list which was read before a change cannot undo it. */
  private readonly changes = new Serial();

  constructor(
    private readonly database: Database,
    private readonly runtime: Runtime,
  ) {}

  /** Takes on the keys as they are stored, which other nodes may have changed. */
  readonly sync = this.changes.shared(async () => {
    const rows = await this.database.listApiKeys();
    const storedIds = new Set(rows.map(({ id }) => id));
    for (const id of this.byId.keys()) if (!storedIds.has(id)) this.remove(id);
    for (const row of rows) if (!this.byId.has(row.id)) this.add(row);
  });

  /** Oldest first. */
  list(): ApiKey[] {
    return Array.from(this.byId.values(), ({ row }) => row);
  }

  findById(id: string): Credential | undefined {
    return this.byId.get(id)?.credential;
  }

  findByHash(secretHash: string): Credential | undefined {
    return this.byHash.get(secretHash);
  }

  async create(
    name: string,
    access: Access,
    namespaceIds: string[] | null,
  ): Promise<{ apiKey: ApiKey; secret: string }> {
    if (namespaceIds?.length === 0) throw badInput('namespaces is empty. Name at least one, or omit it to mean all.');
    if (this.byId.size + this.creatingCount >= MAX_API_KEYS) {
      throw new CacheError('TOO_LARGE', `A server holds at most ${MAX_API_KEYS} API keys.`);
    }
    const secret = `ebk_${randomBytes(24).toString('base64url')}`;
    const row = {
      id: randomUUID(),
      name: checkedName(name),
      access,
      namespaceIds: namespaceIds && [...new Set(namespaceIds)],
      secretHash: hashOfSecret(secret),
      createdAtMs: this.runtime.nowMs(),
    };
    this.creatingCount++;
    await this.changes
      .run(() => saved(this.database.insertApiKey(row)).then(() => this.add(row)))
      .finally(() => this.creatingCount--);
    return { apiKey: row, secret };
  }

  /** False if there is no such key. */
  async revoke(id: string): Promise<boolean> {
    if (!this.byId.has(id)) await fetched(this.sync());
    if (!this.byId.has(id)) return false;
    await this.changes.run(() => saved(this.database.deleteApiKey(id)).then(() => this.remove(id)));
    return true;
  }

  private remove(id: string): void {
    const key = this.byId.get(id);
    if (!key) return;
    this.byId.delete(id);
    this.byHash.delete(key.row.secretHash);
    key.revocation.end();
  }

  private add(row: ApiKeyRow): void {
    const { id, name, access, namespaceIds } = row;
    const revocation = new EndSignal();
    const grants = namespaceIds?.map((namespaceId) => ({ namespaceId, prefix: '', access })) ?? null;
    const credential = new Credential({ kind: 'API_KEY', id, name, access, grants, lifetime: revocation });
    this.byId.set(id, { row, credential, revocation });
    this.byHash.set(row.secretHash, credential);
  }
}

function checkedName(given: string): string {
  const name = given.trim();
  if (name === '' || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
    throw badInput(`An API key's name must be one line of 1 to ${MAX_NAME_LENGTH} characters.`);
  }
  assertName(name, 'name');
  return name;
}
