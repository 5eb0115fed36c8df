import type { Reaction } from './reaction';

type Step = Pick<Reaction, 'name' | 'place'>;

const WINDOW_MS = 60_000;
/** Of the latest jobs that reactions started, or that those jobs did. */
const JOBS_REMEMBERED = 50_000;
const JID_IN_TAG = /^(?:salt\/(?:job|run|wheel|state_result)\/)?(\d{20})(?:\/|$)/;

/** For one first event: when each reaction lately set itself off. One that was stopped stays so. */
type Rounds = Map<string, number[] | 'stopped'>;

/** The reactions that led to an event, each named once, in the order in which they first ran. */
export interface Chain {
  readonly steps: readonly Step[];
  readonly rounds: Rounds;
}

export type Verdict =
  | { readonly kind: 'go'; readonly chain: Chain }
  /** `loop` is given the first time only. */
  | { readonly kind: 'stop'; readonly loop?: readonly string[] };

export function newChain(): Chain {
  return { steps: [], rounds: new Map() };
}

/**
 * Tells a loop from a busy fleet by following causes: any number of events may set a reaction off, but only so many a
 * minute of those that it caused itself.
 */
export class Chains {
  readonly #ofJobs = new Map<string, Chain>();

  constructor(private readonly mostRounds: number) {}

  remember(jid: string, chain: Chain): void {
    this.#ofJobs.set(jid, chain);
    if (this.#ofJobs.size <= JOBS_REMEMBERED) return;
    const [oldest = ''] = this.#ofJobs.keys();
    this.#ofJobs.delete(oldest);
  }

  /** `cause` is the job that sent the event, or that started the job that the event is about. */
  behind(tag: string, cause: string | undefined): Chain | undefined {
    const jid = JID_IN_TAG.exec(tag)?.[1];
    const known = jid === undefined ? undefined : this.#ofJobs.get(jid);
    const inherited = known || cause === undefined ? undefined : this.#ofJobs.get(cause);
    if (inherited && jid !== undefined) this.remember(jid, inherited);
    return known ?? inherited;
  }

  judge(chain: Chain, { name, place }: Step): Verdict {
    const { steps, rounds } = chain;
    const first = steps.findIndex((step) => step.place === place);
    if (first === -1) return { kind: 'go', chain: { steps: [...steps, { name, place }], rounds } };
    const earlier = rounds.get(place) ?? [];
    if (earlier === 'stopped') return { kind: 'stop' };
    const now = performance.now();
    const recent = [...earlier.filter((time) => now - time < WINDOW_MS), now];
    const isOver = recent.length > this.mostRounds;
    rounds.set(place, isOver ? 'stopped' : recent);
    if (!isOver) return { kind: 'go', chain };
    return { kind: 'stop', loop: [...steps.slice(first).map((step) => step.name), name] };
  }
}
