const MIN_RETURNABLE_BYTES = 16 * 1024;
const LARGE_BYTES = 256 * 1024;
/** Linux gives a process 65,530 mappings. Small buffers may take only some, as large ones return more for theirs. */
const MAX_MAPPINGS = 40_000;
const MAX_MAPPINGS_FOR_SMALL = 15_000;

const RELEASED_BYTES_PER_STEP = 4 * 1024 * 1024;

let deferred: ArrayBuffer[] | undefined;
let mappingCount = 0;
const unmapped = new FinalizationRegistry(() => mappingCount--);

/**
 * Shrinking a resizable buffer returns its memory to the system at once, which dropping a plain one does not. But each
 * holds a memory mapping until it is collected, so a buffer is plain if it is tiny or the mappings are running out.
 */
export function allocateBuffer(bytes: number): ArrayBuffer {
  const maxMappings = bytes >= LARGE_BYTES ? MAX_MAPPINGS : MAX_MAPPINGS_FOR_SMALL;
  if (bytes < MIN_RETURNABLE_BYTES || mappingCount >= maxMappings) return new ArrayBuffer(bytes);
  const buffer = new ArrayBuffer(bytes, { maxByteLength: bytes });
  mappingCount++;
  unmapped.register(buffer, undefined);
  return buffer;
}

export function releaseBuffer(buffer: ArrayBuffer): void {
  if (!buffer.resizable) return;
  if (deferred) deferred.push(buffer);
  else buffer.resize(0);
}

/**
 * Runs `work`, and returns a step that gives back the buffers which it released, and is true while there are more.
 * The system takes about a millisecond for each few megabytes.
 */
export function releasingInSteps(work: () => void): () => boolean {
  const buffers: ArrayBuffer[] = [];
  deferred = buffers;
  try {
    work();
  } finally {
    deferred = undefined;
  }
  return () => {
    for (let bytes = 0; bytes < RELEASED_BYTES_PER_STEP && buffers.length > 0; ) {
      const buffer = buffers.pop() as ArrayBuffer;
      bytes += buffer.byteLength;
      buffer.resize(0);
    }
    return buffers.length > 0;
  };
}
