-- CreateTable
CREATE TABLE "Namespace" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "version" INTEGER NOT NULL DEFAULT 0,
    "backend" TEXT,
    "nodeId" TEXT,

    CONSTRAINT "Namespace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Installation" (
    "id" INTEGER NOT NULL,
    "initialisedAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "access" TEXT NOT NULL,
    "namespaceIds" JSONB NOT NULL,
    "secretHash" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Secret" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Secret_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Revision" (
    "id" INTEGER NOT NULL,
    "value" INTEGER NOT NULL,

    CONSTRAINT "Revision_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HistoryPoint" (
    "namespaceId" TEXT NOT NULL,
    "stepSeconds" INTEGER NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "keys" DOUBLE PRECISION NOT NULL,
    "usedMemory" DOUBLE PRECISION NOT NULL,
    "maxmemory" DOUBLE PRECISION NOT NULL,
    "hits" DOUBLE PRECISION NOT NULL,
    "misses" DOUBLE PRECISION NOT NULL,
    "missesAfterEviction" DOUBLE PRECISION,
    "missesAfterExpiry" DOUBLE PRECISION,
    "expiredKeys" DOUBLE PRECISION NOT NULL,
    "evictedKeys" DOUBLE PRECISION NOT NULL,
    "rejectedWrites" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistoryPoint_pkey" PRIMARY KEY ("namespaceId","stepSeconds","atMs")
);

-- CreateTable
CREATE TABLE "HistorySpan" (
    "scope" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "fromMs" DOUBLE PRECISION NOT NULL,
    "toMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistorySpan_pkey" PRIMARY KEY ("scope","number")
);

-- CreateTable
CREATE TABLE "Change" (
    "id" TEXT NOT NULL,
    "namespaceId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "by" TEXT NOT NULL,
    "details" JSONB NOT NULL,

    CONSTRAINT "Change_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Namespace_name_key" ON "Namespace"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Namespace_backend_key" ON "Namespace"("backend");

-- CreateIndex
CREATE UNIQUE INDEX "ApiKey_secretHash_key" ON "ApiKey"("secretHash");

-- CreateIndex
CREATE INDEX "HistoryPoint_stepSeconds_atMs_idx" ON "HistoryPoint"("stepSeconds", "atMs");

-- CreateIndex
CREATE INDEX "Change_namespaceId_kind_atMs_idx" ON "Change"("namespaceId", "kind", "atMs");
