import assert from 'node:assert/strict';
import type { Engine } from '../../src';
import { KEY_OVERHEAD_BYTES, NEVER } from '../../src/keyspace';
import type { ByteTable } from '../../src/table/byte-table';
import type { Probe } from '../../src/table/probe';

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** Recounts everything that the engine keeps a running figure or a second reference for. */
export function checkInvariants({ keyspace }: Engine): void {
  const { table, volatile } = keyspace;
  const tableBytes = checkTable(table, keyspace.probe);
  let usedBytes = 0;
  let volatileBytes = 0;
  let volatileCount = 0;
  for (let slot = 0; slot < table.count; slot++) {
    const costBytes = KEY_OVERHEAD_BYTES + table.arena.pageOf(table.addressOf(slot)).blockBytes;
    const isVolatile = keyspace.deadlineOf(slot) !== NEVER;
    usedBytes += costBytes;
    volatileBytes += isVolatile ? costBytes : 0;
    volatileCount += Number(isVolatile);
    assert.equal(volatile.has(slot), isVolatile, 'the expiry set holds just the keys with a deadline');
    assert.ok(keyspace.deadlineOf(slot) >= keyspace.deadlineFloorMs, 'no deadline is below the floor');
  }
  const members = new Set(Array.from({ length: volatile.count }, (_, position) => volatile.slotAt(position)));
  assert.equal(volatile.count, volatileCount, 'the size of the expiry set');
  assert.equal(members.size, volatileCount, 'no key is in the expiry set twice');
  for (const slot of members) assert.ok(slot < table.count && volatile.has(slot), 'each member is a volatile key');
  assert.equal(keyspace.usedBytes, usedBytes, 'usedMemory');
  assert.equal(keyspace.volatileBytes, volatileBytes, 'the bytes of volatile keys');
  assert.equal(keyspace.account.reservedBytes, tableBytes + volatile.rows.sizeBytes, 'reservedMemory');
  assert.ok(keyspace.account.reservedBytes >= usedBytes, 'what is used is reserved');
}

/** Returns the bytes that the table holds. */
function checkTable(table: ByteTable, probe: Probe): number {
  const { arena, index } = table;
  for (let slot = 0; slot < table.count; slot++) {
    assert.equal(index.find(probe.load(table.keyOf(slot))), slot, 'the index leads to each key');
    assert.equal(arena.ownerOf(table.addressOf(slot)), slot, 'each block names its slot');
    assert.equal(arena.pageOf(table.addressOf(slot)).blockBytes, table.blockBytesOf(slot), 'each block fits its entry');
  }
  const segments = index.segments();
  const pages = arena.livePages();
  const indexed = sum(segments.map(({ entries }) => entries.filter((entry) => entry !== 0).length));
  assert.equal(indexed, table.count, 'the index holds nothing else');
  assert.equal(sum(segments.map(({ count }) => count)), table.count, "the segments' counts");
  assert.equal(sum(pages.map(({ liveBlocks }) => liveBlocks)), table.count, 'no block leaks');
  assert.ok(
    pages.every(({ liveBlocks }) => liveBlocks > 0),
    'no empty page is kept',
  );
  assert.equal(
    arena.freeBytes,
    sum(pages.map((page) => (page.capacity - page.liveBlocks) * page.blockBytes)),
    'free bytes',
  );
  return table.records.sizeBytes + sum([...segments, ...pages].map(({ sizeBytes }) => sizeBytes));
}
