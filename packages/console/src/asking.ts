import { useEffect, useRef, useState } from 'preact/hooks';
import type * as z from 'zod/mini';
import { faultOf, useApi, type ApiFault } from './api';

const RETRY_MS = 2000;
/** However slow an answer is, one page keeps the master busy for at most a fifth of the time. */
const REST_FACTOR = 4;

export interface Asked<T> {
  /** The latest, which stays while the next is awaited and after a fault. */
  readonly answer: T | undefined;
  readonly fault: ApiFault | undefined;
  /** Whether the answer or the fault belongs to an earlier question. */
  readonly isStale: boolean;
  readonly askAgain: () => void;
}

/** How long an answer stays fresh, in milliseconds. Undefined is for ever. */
type Freshness<T> = (answer: T) => number | undefined;

/** Asks whenever `question` changes, and again when the answer has aged. A hidden tab asks nothing. */
export function useAnswer<T>(
  question: string,
  ask: (signal: AbortSignal) => Promise<T>,
  freshFor?: Freshness<T>,
): Asked<T> {
  const [heard, setHeard] = useState<{ question?: string; answer?: T; fault?: ApiFault }>({});
  const [round, setRound] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let timer: number | undefined;
    const later = (ms: number | undefined): void => {
      if (ms !== undefined) timer = setTimeout(whenVisible, ms);
    };
    function whenVisible(): void {
      if (document.hidden) document.addEventListener('visibilitychange', whenVisible, { once: true, signal });
      else once();
    }
    function once(): void {
      const start = performance.now();
      ask(signal).then(
        (answer) => {
          if (signal.aborted) return;
          setHeard({ question, answer });
          const ms = freshFor?.(answer);
          later(ms && Math.max(ms, REST_FACTOR * (performance.now() - start)));
        },
        (error: unknown) => {
          if (signal.aborted) return;
          const fault = faultOf(error);
          setHeard(({ answer }) => ({ question, answer, fault }));
          if (fault.isPassing) later(RETRY_MS);
        },
      );
    }
    once();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [question, round]);

  const { answer, fault } = heard;
  return { answer, fault, isStale: heard.question !== question, askAgain: () => setRound((last) => last + 1) };
}

export function useRunner<T>(
  fun: string,
  args: Readonly<Record<string, unknown>>,
  schema: z.ZodMiniType<T>,
  freshFor?: Freshness<T>,
): Asked<T> {
  const api = useApi();
  return useAnswer(JSON.stringify([fun, args]), (signal) => api.runner(fun, args, schema, signal), freshFor);
}

export interface Action {
  readonly isBusy: boolean;
  readonly fault: ApiFault | undefined;
  /** Does nothing while the last one is under way, so a double click acts once. Nothing is ever tried again. */
  readonly perform: (act: () => Promise<void>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; fault?: ApiFault }>({ isBusy: false });
  const isUnderWay = useRef(false);
  const end = (fault?: ApiFault): void => {
    isUnderWay.current = false;
    setState({ isBusy: false, fault });
  };
  function perform(act: () => Promise<void>): void {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true });
    act().then(
      () => end(),
      (error: unknown) => end(faultOf(error)),
    );
  }
  return { isBusy: state.isBusy, fault: state.fault, perform };
}
