import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, type Dict, type Logger } from '@brine/core';
import type { Store, StoredMineEntry } from '@brine/store';
import { mineAnswer, parseTarget, type MineEdit, type MineQuery, type TargetedMinion } from '@brine/target';
import type { Cluster } from '../cluster/cluster';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';
import { Holding } from './holding';
import { Audiences, type Audience } from './audience';
import { inTime, parseMinionTarget } from './targets';

/** One minion's questions may take this part of the master's time. */
const SHARE_OF_TIME = 0.1;

type Holdings = Map<string, Holding>;

/** The values are the mine's own, so they must not be changed. `secrets` are those among them. */
export interface MineFindings {
  readonly values: Dict;
  readonly secrets: string[];
}

export interface MineParts {
  readonly store: Store;
  readonly roster: Roster;
  readonly cluster: Pick<Cluster, 'catchUp'>;
  readonly nodegroups: Dict;
  readonly sealingKey: Uint8Array;
  readonly log: Logger;
}

/** What minions publish for each other. Only the roster says who matches a target, so no stray entry can be returned. */
export class Mine {
  readonly #parts: MineParts;
  readonly #audiences: Audiences;
  /** Read from the store when first needed. */
  #holdings: Promise<Holdings> | undefined;

  constructor(parts: MineParts) {
    this.#parts = parts;
    this.#audiences = new Audiences(parts.nodegroups, parts.log);
    parts.roster.onRemoval((id) => void this.#holdings?.then((holdings) => holdings.delete(id), ignore));
  }

  /** Resolves once the edit is stored, with the reason for each part of it that has no effect. */
  async edit({ id, channel }: Session, edit: MineEdit): Promise<string[]> {
    const holdings = await this.#current();
    if (!channel.isOpen) throw new BrineError('the minion that asked has gone');
    const holding = this.#holdingIn(holdings, id);
    const turn = holding.lastEdit.then(async () => {
      if (holdings.get(id) !== holding) throw new BrineError(`the key of ${id} is no longer accepted`);
      const { entries, stored, faults } = holding.revise(edit, this.#parts.roster.secretsOf(id));
      if (stored.put.size + stored.remove.length > 0) await this.#parts.store.editMine(id, stored);
      holding.entries = entries;
      return faults;
    });
    holding.lastEdit = turn.catch(ignore);
    return turn;
  }

  /** Answers a minion, or a compile for it. The minion hears of any secret in the answer first. */
  async read(session: Session, query: MineQuery): Promise<Dict> {
    const { roster } = this.#parts;
    const { id, channel, allowance } = session;
    const holdings = await this.#current();
    while (allowance.mine.waitMs > 0 && channel.isOpen) await sleep(allowance.mine.waitMs, undefined, { ref: false });
    const asker = channel.isOpen ? roster.targeted(id) : undefined;
    if (!asker) throw new BrineError('the minion that asked has gone');
    const start = performance.now();
    try {
      const { values, secrets } = this.#seenBy(asker, query, holdings);
      if (secrets.length > 0) roster.noteSecrets(id, secrets);
      session.tellSecrets(secrets);
      return values;
    } finally {
      allowance.mine.charge((performance.now() - start) / SHARE_OF_TIME);
    }
  }

  /** What a minion would be told, for an operator who tries out its pillar. */
  async readAs(asker: TargetedMinion, query: MineQuery): Promise<MineFindings> {
    return this.#seenBy(asker, query, await this.#current());
  }

  /** Answers the `mine.get` runner. Pillar hands its answer on to any minion, so it sees nothing that has `allow_tgt`. */
  async readPublic(query: MineQuery, isSeen: (id: string) => boolean = () => true): Promise<MineFindings> {
    const { roster, nodegroups } = this.#parts;
    const holdings = await this.#current();
    const { minions } = roster.select(parseTarget(query.expression, { type: query.type, nodegroups }));
    return findings(query, minions.filter(isSeen), holdings, () => false);
  }

  /** All that one minion has published, by name, for the operator. */
  async publishedBy(id: string): Promise<MineFindings> {
    const entries = [...((await this.#current()).get(id)?.entries ?? [])];
    return {
      values: new Map(entries.map(([name, { value }]) => [name, value])),
      secrets: entries.flatMap(([, { secrets }]) => secrets),
    };
  }

  /** Reads the store now, so that the mine can be asked while the store is away. */
  async load(): Promise<void> {
    await this.#loaded();
  }

  /** Takes in what the store has of one minion, after `load`. */
  restore(id: string, entries: readonly StoredMineEntry[]): void {
    void this.#holdings?.then((holdings) => {
      if (!this.#parts.roster.targeted(id)) return;
      const holding = this.#holdingIn(holdings, id);
      holding.lastEdit = holding.lastEdit.then(() => {
        holding.entries = new Map();
        for (const { name, sealed } of entries) holding.restore(name, sealed);
      });
    }, ignore);
  }

  #seenBy(asker: TargetedMinion, query: MineQuery, holdings: Holdings): MineFindings {
    const { roster, nodegroups } = this.#parts;
    const { minions } = inTime(() => roster.select(parseMinionTarget(query, nodegroups)));
    const verdicts = new Map<Audience, boolean>();
    return findings(
      query,
      query.excludesAsker ? minions.filter((id) => id !== asker.id) : minions,
      holdings,
      (audience) => {
        if (!verdicts.has(audience)) verdicts.set(audience, audience.admits(asker));
        return verdicts.get(audience) === true;
      },
    );
  }

  #holdingIn(holdings: Holdings, id: string): Holding {
    const holding = holdings.get(id) ?? new Holding(this.#parts.sealingKey, this.#audiences);
    holdings.set(id, holding);
    return holding;
  }

  async #current(): Promise<Holdings> {
    await this.#parts.cluster.catchUp();
    return this.#loaded();
  }

  #loaded(): Promise<Holdings> {
    return (this.#holdings ??= this.#load().catch((error: unknown) => {
      this.#holdings = undefined;
      throw error;
    }));
  }

  async #load(): Promise<Holdings> {
    const holdings: Holdings = new Map();
    for (const { minion, name, sealed } of await this.#parts.store.mine())
      this.#holdingIn(holdings, minion).restore(name, sealed);
    return holdings;
  }
}

function findings(
  query: MineQuery,
  ids: readonly string[],
  holdings: Holdings,
  admits: (audience: Audience) => boolean,
): MineFindings {
  const secrets = new Set<string>();
  const values = mineAnswer(query, (name) => {
    const byMinion: Dict = new Map();
    for (const id of ids) {
      const entry = holdings.get(id)?.entries.get(name);
      if (!entry || (entry.audience && !admits(entry.audience))) continue;
      byMinion.set(id, entry.value);
      for (const secret of entry.secrets) secrets.add(secret);
    }
    return byMinion;
  });
  return { values, secrets: [...secrets] };
}

function ignore(): void {
  // Whoever asked for the work hears of its failure.
}
