import type { Database, NamespaceRow } from './database';
import type { Prisma, PrismaClient } from './generated/client';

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
    async isFirstStart() {
      return (await prisma.installation.count()) === 0;
    },
    async markInitialised() {
      await prisma.installation.upsert({ where: INSTALLATION, create: INSTALLATION, update: INSTALLATION });
    },
    close: () => prisma.$disconnect(),
  };
}
