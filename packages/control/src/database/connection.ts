import type { PrismaClient } from './generated/sqlite/client';

/** One database, of either kind. Both clients come from the same models, so one type serves. */
export interface Connection {
  /** For messages. It holds no password. */
  label: string;
  prisma: PrismaClient;
  /** Checks it, and applies the migrations that it lacks. */
  prepare(): Promise<void>;
  close(): Promise<void>;
}

/** A transaction holds up to two rows for each namespace. */
export const CLIENT_OPTIONS = { errorFormat: 'minimal', transactionOptions: { timeout: 60_000 } } as const;
