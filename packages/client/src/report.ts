const QUIET_MS = 10_000;

/** Passes failures to `onError`, and never throws. Without one it warns, and then rests: an outage fails every call. */
export function createReporter(onError: ((error: unknown) => void) | undefined): (error: unknown) => void {
  let quietUntilMs = 0;
  const warn = (error: unknown): void => {
    if (performance.now() < quietUntilMs) return;
    quietUntilMs = performance.now() + QUIET_MS;
    console.warn('ebbcache:', error);
  };
  return (error) => {
    try {
      (onError ?? warn)(error);
    } catch (fault) {
      warn(fault);
    }
  };
}
