/** Runs `work` for many who ask. They share a run, but only one that begins after they have asked. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let latest: Promise<unknown> = Promise.resolve();
  let planned: Promise<void> | undefined;
  return () => {
    if (planned) return planned;
    const run = (planned = latest.then(() => {
      planned = undefined;
      return work();
    }));
    latest = run.catch(() => undefined);
    return run;
  };
}
