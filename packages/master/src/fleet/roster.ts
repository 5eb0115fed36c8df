import { createHash } from 'node:crypto';
import { compareText, decodeAs, describeError, dictSchema, encode, type Dict, type Logger } from '@brine/core';
import { isGlob, Redactor, Secrets, secretsIn, type Value } from '@brine/core';
import { StoreAwayError, type MinionData, type Store } from '@brine/store';
import { compileTarget, listedIds, type Target, type TargetedMinion } from '@brine/target';
import { seal, unseal } from '@brine/transport';
import * as z from 'zod/mini';
import type { Cluster } from '../cluster/cluster';
import { onceStoreIsBack } from '../store-patience';
import { Commons } from './commons';
import { SecretIndex } from './secret-index';
import type { Session } from './session';

/** What is sealed for a minion: its pillar, alone or with its secrets. */
const sealedSchema = z.union([dictSchema, z.tuple([dictSchema, z.array(z.string())])]);

/** A minion with an accepted key. Its grains and pillar are unknown until it has announced itself once. */
interface Member {
  readonly id: string;
  readonly publicKey: string;
  grains?: Dict | undefined;
  pillar?: Dict | undefined;
  secrets?: Secrets | undefined;
  digest?: string | undefined;
  /** The latest that was announced here, until the store has it. */
  unsaved?: MinionData | undefined;
  daemon?: Session | undefined;
}

/** The accepted minions: what the master knows of each for targeting, and which are connected. */
export class Roster {
  readonly commons = new Commons();
  readonly #members = new Map<string, Member>();
  readonly #removalListeners: ((id: string) => void)[] = [];
  readonly #secretIndex = new SecretIndex(() => [...this.#members.keys()].flatMap((id) => this.secretsOf(id)));

  private constructor(
    private readonly store: Store,
    private readonly cluster: Pick<Cluster, 'peerHolding'>,
    private readonly sealingKey: Uint8Array,
    private readonly log: Logger,
  ) {}

  static async load(store: Store, cluster: Cluster, sealingKey: Uint8Array, log: Logger): Promise<Roster> {
    const roster = new Roster(store, cluster, sealingKey, log);
    for (const { id, publicKey, state } of await store.keys()) if (state === 'accepted') roster.add(id, publicKey);
    for (const data of await store.minionData()) roster.restore(data);
    return roster;
  }

  /** Takes in what the store has of a minion. */
  restore({ id, grains, pillar: sealed }: MinionData): void {
    const member = this.#members.get(id);
    // A pillar that was sealed under an earlier master key is unknown until its minion connects.
    const bytes = member && unseal(sealed, this.sealingKey);
    const known = bytes && unsealedMember(grains, bytes);
    if (!member || (known && known.digest === member.digest)) return;
    member.grains = this.commons.mapping(decodeAs(dictSchema, grains));
    member.pillar = known && this.commons.mapping(known.pillar);
    member.digest = known?.digest;
    if (known?.secrets) this.noteSecrets(id, known.secrets);
  }

  /** The store has dropped them, so they are unknown until the minion announces itself, and are then stored again. */
  forgetData(id: string): void {
    const member = this.#members.get(id);
    if (member) member.grains = member.pillar = member.digest = undefined;
  }

  add(id: string, publicKey: string): void {
    if (!this.#members.has(id)) this.#members.set(id, { id, publicKey });
  }

  ids(): string[] {
    return [...this.#members.keys()];
  }

  keyOf(id: string): string | undefined {
    return this.#members.get(id)?.publicKey;
  }

  remove(id: string): void {
    this.#members.delete(id);
    for (const listener of this.#removalListeners) listener(id);
  }

  onRemoval(listener: (id: string) => void): void {
    this.#removalListeners.push(listener);
  }

  /** An accepted minion as targets see it. */
  targeted(id: string): TargetedMinion | undefined {
    return this.#members.get(id);
  }

  /** The ids that `target` surely matches, sorted, and those that it lists in vain. */
  select(target: Target): { minions: string[]; missing: string[] } {
    const matches = compileTarget(target);
    const minions = this.#candidatesFor(target)
      .filter((member) => matches(member) === true)
      .map(({ id }) => id);
    return { minions: minions.sort(compareText), missing: listedIds(target).filter((id) => !this.#members.has(id)) };
  }

  /** A reaction mostly names one minion, which must not cost a pass over the fleet. */
  #candidatesFor(target: Target): Member[] {
    if (target.kind !== 'glob' || isGlob(target.pattern)) return [...this.#members.values()];
    const member = this.#members.get(target.pattern);
    return member ? [member] : [];
  }

  daemonOf(id: string): Session | undefined {
    const daemon = this.#members.get(id)?.daemon;
    return daemon?.channel.isOpen ? daemon : undefined;
  }

  /** To this master or to another. */
  isConnected(id: string): boolean {
    return this.daemonOf(id) !== undefined || this.cluster.peerHolding(id) !== undefined;
  }

  countConnected(): number {
    return [...this.#members.keys()].filter((id) => this.isConnected(id)).length;
  }

  daemons(): Session[] {
    return [...this.#members.keys()].flatMap((id) => this.daemonOf(id) ?? []);
  }

  attach(daemon: Session): void {
    const member = this.#members.get(daemon.id);
    if (member) member.daemon = daemon;
  }

  secretsOf(id: string): string[] {
    return this.#members.get(id)?.secrets?.list() ?? [];
  }

  noteSecrets(id: string, secrets: readonly string[]): void {
    const member = this.#members.get(id);
    if (member) (member.secrets ??= new Secrets()).add(secrets);
    this.#secretIndex.add(secrets);
  }

  /** The secrets of any minion that `value` may hold. */
  secretsIn(value: Value): string[] {
    return this.#secretIndex.within(value);
  }

  knows(id: string, grains: Dict, pillar: Dict): boolean {
    return this.#members.get(id)?.digest === digestOf(encode(grains), encode(pillar));
  }

  /** Replaces the master's copy. It takes effect at once, and reaches the store if it differs. */
  async remember(id: string, grains: Dict, pillar: Dict): Promise<void> {
    const member = this.#members.get(id);
    const digest = digestOf(encode(grains), encode(pillar));
    if (!member || (member.digest === digest && !member.unsaved)) return;
    Object.assign(member, { grains, pillar: this.commons.mapping(pillar), digest });
    const secrets = this.secretsOf(id);
    // Grains are not sealed, and a state may have put a secret in one.
    const shownGrains = new Redactor(new Secrets(secretsIn(grains, secrets))).value(grains);
    const sealed = seal(encode(secrets.length > 0 ? [pillar, secrets] : pillar), this.sealingKey);
    await this.#save(member, { id, grains: encode(shownGrains), pillar: sealed });
  }

  async #save(member: Member, data: MinionData): Promise<void> {
    const { id } = member;
    const save = async (): Promise<void> => {
      await this.store.saveMinionData(data);
      if (member.unsaved === data) member.unsaved = undefined;
    };
    member.unsaved = data;
    await save().catch((error: unknown) => {
      member.digest = undefined;
      this.log.error(`cannot store the grains and pillar of ${id}: ${describeError(error)}`);
      // A daemon does not say it again unless it connects again, perhaps to another master and with later news.
      const saveIfLatest = async () => (member.unsaved === data && this.daemonOf(id) ? save() : undefined);
      if (error instanceof StoreAwayError) onceStoreIsBack(saveIfLatest).catch(() => undefined);
    });
  }
}

function unsealedMember(grains: Uint8Array, bytes: Uint8Array): { pillar: Dict; secrets?: string[]; digest: string } {
  const kept = decodeAs(sealedSchema, bytes);
  if (!Array.isArray(kept)) return { pillar: kept, digest: digestOf(grains, bytes) };
  const [pillar, secrets] = kept;
  return { pillar, secrets, digest: digestOf(grains, encode(pillar)) };
}

function digestOf(grains: Uint8Array, pillar: Uint8Array): string {
  return createHash('sha256').update(grains).update(pillar).digest('base64');
}
