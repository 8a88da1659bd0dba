/** A request that failed. `code` is the API's error code, or UNREACHABLE when no answer came. */
export class ApiError extends Error {
  readonly code: string | undefined;
  /** The setting that the server refused, if it names one. */
  readonly setting: string | undefined;

  constructor(message: string, details: { code?: string; setting?: string } = {}) {
    super(message);
    this.code = details.code;
    this.setting = details.setting;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}
