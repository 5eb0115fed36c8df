import type { Ending } from '@brine/core';

/** The upper bounds of the histogram of compile times, in seconds. */
export const COMPILE_BOUNDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, Infinity];

export type CompileKind = 'pillar' | 'states' | 'delayed';

/** What the master has done since it started. */
export class Tally {
  jobs = 0;
  /** Compiles that were answered from the catalog cache. */
  reuses = 0;
  /** By outcome, with `returned` parted into `succeeded` and `failed`. */
  readonly endings = new Map<string, number>();
  /** `within` counts those that took no longer than each bound. */
  readonly compiles = new Map<CompileKind, { seconds: number; within: number[] }>();
  /** The depth of each queue that only its owner can reach. */
  readonly queues = new Map<string, () => number>();

  noteEnding({ outcome, result }: Ending, count = 1): void {
    const label = outcome !== 'returned' ? outcome : result?.retcode === 0 ? 'succeeded' : 'failed';
    this.endings.set(label, (this.endings.get(label) ?? 0) + count);
  }

  async timeCompile<Result>(kind: CompileKind, compiling: Promise<Result>): Promise<Result> {
    const start = performance.now();
    try {
      return await compiling;
    } finally {
      const took = (performance.now() - start) / 1000;
      const { seconds = 0, within = [] } = this.compiles.get(kind) ?? {};
      const counts = COMPILE_BOUNDS.map((bound, index) => (within[index] ?? 0) + Number(took <= bound));
      this.compiles.set(kind, { seconds: seconds + took, within: counts });
    }
  }
}
