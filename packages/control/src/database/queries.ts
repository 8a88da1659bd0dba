import type { ApiKeyRow, Database, NamespaceRow } from './database';
import { Prisma, type PrismaClient } from './generated/client';

const INSTALLATION = { id: 1 };

export function createQueries(prisma: PrismaClient): Database {
  return {
    async listNamespaces() {
      const rows = await prisma.namespace.findMany({
        select: { id: true, name: true, settings: true },
        orderBy: { name: 'asc' },
      });
      return rows as NamespaceRow[];
    },
    async insertNamespace({ id, name, settings }) {
      await prisma.namespace.create({ data: { id, name, settings: settings as Prisma.InputJsonObject } });
    },
    async updateNamespaceSettings(id, settings) {
      await prisma.namespace.update({ where: { id }, data: { settings: settings as Prisma.InputJsonObject } });
    },
    async deleteNamespace(id) {
      await prisma.namespace.deleteMany({ where: { id } });
    },
    async listApiKeys() {
      const rows = await prisma.apiKey.findMany({ orderBy: [{ createdAt: 'asc' }, { id: 'asc' }] });
      return rows.map(({ createdAt, ...row }) => ({ ...row, createdAtMs: createdAt.getTime() }) as ApiKeyRow);
    },
    async insertApiKey({ namespaceIds, createdAtMs, ...row }) {
      const data = { ...row, namespaceIds: namespaceIds ?? Prisma.JsonNull, createdAt: new Date(createdAtMs) };
      await prisma.apiKey.create({ data });
    },
    async deleteApiKey(id) {
      await prisma.apiKey.deleteMany({ where: { id } });
    },
    async ensureSecret(name, fresh) {
      // Read first, so that a later start writes nothing and works on a full disk.
      const found = await prisma.secret.findUnique({ where: { name } });
      return (found ?? (await prisma.secret.create({ data: { name, value: fresh } }))).value;
    },
    async isFirstStart() {
      return (await prisma.installation.count()) === 0;
    },
    async markInitialised() {
      await prisma.installation.upsert({ where: INSTALLATION, create: INSTALLATION, update: INSTALLATION });
    },
    close: () => prisma.$disconnect(),
  };
}
