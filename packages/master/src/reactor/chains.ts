import { randomUUID } from 'node:crypto';
import type { Reaction } from './reaction';

type Step = Pick<Reaction, 'name' | 'place'>;

const WINDOW_MS = 60_000;
/** The latest jobs that reactions started, or that those jobs did, are remembered in two generations of this size. */
const JOBS_A_GENERATION = 25_000;
const JID_IN_TAG = /^(?:salt\/(?:job|run|wheel|state_result)\/)?(\d{20})(?:\/|$)/;

/** For one first event: when each reaction lately set itself off. One that was stopped stays so. */
type Rounds = Map<string, number[] | 'stopped'>;

/** The reactions that led to an event, each named once, in the order in which they first ran. */
export interface Chain {
  readonly steps: readonly Step[];
  /** Shared by all that follows from one first event. Few of those ever come round, and need the count. */
  readonly origin: { rounds?: Rounds; name?: string };
}

/** A job's chain, as other masters are told it. Each of them counts its own rounds. */
export interface SharedChain {
  readonly jid: string;
  readonly origin: string;
  readonly steps: Step[];
}

export type Verdict =
  | { readonly kind: 'go'; readonly chain: Chain }
  /** `loop` is given the first time only. */
  | { readonly kind: 'stop'; readonly loop?: readonly string[] };

export function newChain(): Chain {
  return { steps: [], origin: {} };
}

/**
 * Tells a loop from a busy fleet by following causes: any number of events may set a reaction off, but only so many a
 * minute of those that it caused itself.
 */
export class Chains {
  readonly #ofJobs = new Recent<Chain>();
  readonly #origins = new Recent<Chain['origin']>();

  constructor(
    private readonly mostRounds: number,
    private readonly share?: (chain: SharedChain) => void,
  ) {}

  remember(jid: string, chain: Chain): void {
    const { origin, steps } = chain;
    this.#ofJobs.set(jid, chain);
    if (!this.share) return;
    this.#origins.set((origin.name ??= randomUUID()), origin);
    this.share({ jid, origin: origin.name, steps: [...steps] });
  }

  adopt({ jid, origin: name, steps }: SharedChain): void {
    const origin = this.#origins.get(name) ?? { name };
    this.#origins.set(name, origin);
    this.#ofJobs.set(jid, { steps, origin });
  }

  /** `cause` is the job that sent the event, or that started the job that the event is about. */
  behind(tag: string, cause: string | undefined): Chain | undefined {
    const jid = JID_IN_TAG.exec(tag)?.[1];
    const known = this.#ofJobs.get(jid);
    const inherited = known ? undefined : this.#ofJobs.get(cause);
    if (inherited && jid !== undefined) this.remember(jid, inherited);
    return known ?? inherited;
  }

  judge(chain: Chain, { name, place }: Step): Verdict {
    const { steps, origin } = chain;
    const first = steps.findIndex((step) => step.place === place);
    if (first === -1) return { kind: 'go', chain: { steps: steps.concat({ name, place }), origin } };
    const rounds: Rounds = (origin.rounds ??= new Map<string, number[] | 'stopped'>());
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

/** Keeps the latest entries, in two generations. */
class Recent<Entry> {
  #newer = new Map<string, Entry>();
  #older = new Map<string, Entry>();

  get(key: string | undefined): Entry | undefined {
    return key === undefined ? undefined : (this.#newer.get(key) ?? this.#older.get(key));
  }

  set(key: string, entry: Entry): void {
    if (this.#newer.set(key, entry).size < JOBS_A_GENERATION) return;
    this.#older = this.#newer;
    this.#newer = new Map();
  }
}
