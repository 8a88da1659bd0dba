/** Counts bytes held from the system. Accounts nest: a namespace's draws on the server's, which has the ceiling. */
export class MemoryAccount {
  reservedBytes = 0;

  constructor(
    readonly limitBytes: number = Number.POSITIVE_INFINITY,
    private readonly parent?: MemoryAccount,
  ) {}

  /** Negative to give bytes back. */
  add(bytes: number): void {
    this.reservedBytes += bytes;
    this.parent?.add(bytes);
  }

  /** What may still be reserved, here and in every account above. */
  get headroomBytes(): number {
    const own = this.limitBytes - this.reservedBytes;
    return this.parent ? Math.min(own, this.parent.headroomBytes) : own;
  }
}
