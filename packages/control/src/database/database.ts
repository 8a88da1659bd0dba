import type { Access } from '../access/credential';

export interface NamespaceRow {
  id: string;
  name: string;
  settings: Record<string, unknown>;
}

export interface ApiKeyRow {
  id: string;
  name: string;
  access: Access;
  /** Null: all namespaces. */
  namespaceIds: string[] | null;
  secretHash: string;
  createdAtMs: number;
}

/** What the control plane stores. A write is on disk when its promise resolves. */
export interface Database {
  /** Ordered by name. */
  listNamespaces(): Promise<NamespaceRow[]>;
  insertNamespace(row: NamespaceRow): Promise<void>;
  updateNamespaceSettings(id: string, settings: Record<string, unknown>): Promise<void>;
  deleteNamespace(id: string): Promise<void>;
  /** Oldest first. */
  listApiKeys(): Promise<ApiKeyRow[]>;
  insertApiKey(row: ApiKeyRow): Promise<void>;
  deleteApiKey(id: string): Promise<void>;
  /** The secret of this name, which is `fresh` if there was none. */
  ensureSecret(name: string, fresh: string): Promise<string>;
  /** True until `markInitialised` has been committed, so a first start that crashed half way is done again. */
  isFirstStart(): Promise<boolean>;
  markInitialised(): Promise<void>;
  /** Finishes the calls already made, then frees the data directory. */
  close(): Promise<void>;
}
