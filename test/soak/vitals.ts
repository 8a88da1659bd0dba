import { readdirSync } from 'node:fs';
import { createHistogram } from 'node:perf_hooks';
import { rssBytes } from '../bench/measure';
import { markdown, median } from '../bench/report';

/** Each with how far it may rise, as a factor and an amount on top, and still count as flat. */
const FIGURES = [
  ['RSS, MiB', 1.1, 16],
  ['Open files and sockets', 1.1, 4],
  ['p50, ms', 1.5, 0.5],
  ['p99, ms', 2, 5],
] as const;

/** Samples one process's memory, handles and latency. It reads /proc, and so needs Linux. */
export class Vitals {
  readonly latenciesNs = createHistogram();
  private readonly samples: number[][] = [];

  async sample(pid: number): Promise<void> {
    const latenciesMs = [50, 99].map((percentile) => this.latenciesNs.percentile(percentile) / 1e6);
    this.latenciesNs.reset();
    this.samples.push([(await rssBytes(pid)) / 2 ** 20, readdirSync(`/proc/${pid}/fd`).length, ...latenciesMs]);
  }

  /** The first quarter is the warm-up. The last is held against the second. */
  report(): { table: string; risen: string[] } {
    const quarter = (index: number, figure: number): number => {
      const { length } = this.samples;
      return median(
        this.samples.slice((index * length) / 4, ((index + 1) * length) / 4).map((sample) => sample[figure]),
      );
    };
    const rows = FIGURES.map(([name], figure) => [
      name,
      ...[0, 1, 2, 3].map((index) => quarter(index, figure).toFixed(1)),
    ]);
    const risen = FIGURES.filter(
      ([, factor, slack], figure) => quarter(3, figure) > factor * quarter(1, figure) + slack,
    );
    return { table: markdown(['Median in quarter', '1', '2', '3', '4'], rows), risen: risen.map(([name]) => name) };
  }
}
