import { Presets, SingleBar } from 'cli-progress';

/** Told the share of the work that is done, from 0 to 1. */
export type OnProgress = (share: number) => void;

/** Shows a bar on standard error while `work` runs, if that is a terminal. */
export async function withProgressBar<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const bar = new SingleBar(
    // `linewrap` leaves the terminal's own mode alone, which Ctrl-C would give no chance to restore.
    {
      stream: process.stderr,
      format: '{bar} {percentage}%  {duration_formatted}',
      clearOnComplete: true,
      linewrap: true,
    },
    Presets.shades_classic,
  );
  bar.start(1, 0);
  try {
    return await work((share) => bar.update(share));
  } finally {
    bar.stop();
  }
}
