/**
 * Shrinking a resizable buffer returns its memory to the system at once, which dropping a plain one does not.
 * But each takes one of the process's few memory mappings, so only large structures ask for one.
 */
export function allocateBuffer(bytes: number, isReturnable: boolean): ArrayBuffer {
  return isReturnable ? new ArrayBuffer(bytes, { maxByteLength: bytes }) : new ArrayBuffer(bytes);
}

export function releaseBuffer(buffer: ArrayBuffer): void {
  if (buffer.resizable) buffer.resize(0);
}
