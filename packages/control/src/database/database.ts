export interface NamespaceRow {
  id: string;
  name: string;
  settings: Record<string, unknown>;
}

/** What the control plane stores. A write is on disk when its promise resolves. */
export interface Database {
  /** Ordered by name. */
  listNamespaces(): Promise<NamespaceRow[]>;
  insertNamespace(row: NamespaceRow): Promise<void>;
  updateNamespaceSettings(id: string, settings: Record<string, unknown>): Promise<void>;
  deleteNamespace(id: string): Promise<void>;
  /** True until `markInitialised` has been committed, so a first start that crashed half way is done again. */
  isFirstStart(): Promise<boolean>;
  markInitialised(): Promise<void>;
  /** Finishes the calls already made, then frees the data directory. */
  close(): Promise<void>;
}
