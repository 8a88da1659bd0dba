-- CreateTable
CREATE TABLE "Revision" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "value" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "HistoryPoint" (
    "namespaceId" TEXT NOT NULL,
    "stepSeconds" INTEGER NOT NULL,
    "atMs" REAL NOT NULL,
    "keys" REAL NOT NULL,
    "usedMemory" REAL NOT NULL,
    "maxmemory" REAL NOT NULL,
    "hits" REAL NOT NULL,
    "misses" REAL NOT NULL,
    "missesAfterEviction" REAL,
    "missesAfterExpiry" REAL,
    "expiredKeys" REAL NOT NULL,
    "evictedKeys" REAL NOT NULL,
    "rejectedWrites" REAL NOT NULL,

    PRIMARY KEY ("namespaceId", "stepSeconds", "atMs")
);

-- CreateTable
CREATE TABLE "HistorySpan" (
    "scope" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "fromMs" REAL NOT NULL,
    "toMs" REAL NOT NULL,

    PRIMARY KEY ("scope", "number")
);

-- CreateTable
CREATE TABLE "Change" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "namespaceId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "atMs" REAL NOT NULL,
    "by" TEXT NOT NULL,
    "details" JSONB NOT NULL
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Namespace" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "version" INTEGER NOT NULL DEFAULT 0,
    "backend" TEXT,
    "nodeId" TEXT
);
INSERT INTO "new_Namespace" ("createdAt", "id", "name", "settings") SELECT "createdAt", "id", "name", "settings" FROM "Namespace";
DROP TABLE "Namespace";
ALTER TABLE "new_Namespace" RENAME TO "Namespace";
CREATE UNIQUE INDEX "Namespace_name_key" ON "Namespace"("name");
CREATE UNIQUE INDEX "Namespace_backend_key" ON "Namespace"("backend");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "HistoryPoint_stepSeconds_atMs_idx" ON "HistoryPoint"("stepSeconds", "atMs");

-- CreateIndex
CREATE INDEX "Change_namespaceId_kind_atMs_idx" ON "Change"("namespaceId", "kind", "atMs");
