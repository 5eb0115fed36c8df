/** `promise`, or the error that `late` makes if it takes longer than `milliseconds`. */
export async function within<T>(milliseconds: number, promise: Promise<T>, late: () => Error): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => (timer = setTimeout(() => reject(late()), milliseconds)));
  try {
    return await Promise.race([promise, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

/** Whether `promise` is fulfilled within `milliseconds`. */
export function arrivesWithin(milliseconds: number, promise: Promise<unknown>): Promise<boolean> {
  return within(milliseconds, promise, () => new Error('late')).then(
    () => true,
    () => false,
  );
}

/** `promise`, or the signal's reason as soon as it is aborted. */
export async function unlessAborted<T>(signal: AbortSignal, promise: Promise<T>): Promise<T> {
  let onAbort = (): void => undefined;
  const abortion = new Promise<void>((resolve) => (onAbort = resolve));
  if (signal.aborted) onAbort();
  signal.addEventListener('abort', onAbort);
  try {
    await Promise.race([promise, abortion]);
    signal.throwIfAborted();
    return await promise;
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}
