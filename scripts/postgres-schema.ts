/** Prisma takes one provider for each schema, so PostgreSQL's is derived from SQLite's. */
export function postgresSchema(sqliteSchema: string): string {
  const derived = sqliteSchema
    .replace('provider = "sqlite"', 'provider = "postgresql"')
    .replace(/"(\.\.\/packages\S+)\/sqlite"/, '"../$1/postgresql"');
  return `// Written by \`npm run migration\` from ../schema.prisma. Do not edit.\n\n${derived}`;
}
