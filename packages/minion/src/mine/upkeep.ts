import { describeError, equals, isTruthy, nextJid, type Call, type Value } from '@brine/core';
import type { Minion } from '../minion';
import type { Performer } from '../performer';

const MS_A_MINUTE = 60_000;
const UPDATE: Call = { fun: 'mine.update', args: [], kwargs: new Map() };

/** Has a daemon publish on connecting, every `mine_interval`, and when its pillar brings other mine functions. */
export class MineUpkeep {
  #timer: NodeJS.Timeout | undefined;
  #published: Value = null;
  #isUpdating = false;
  #isDueAgain = false;

  constructor(
    private readonly minion: Minion,
    private readonly performer: () => Promise<Performer>,
    private readonly signal: AbortSignal,
  ) {}

  /** Never rejects. As in Salt, the master keeps no job of it. */
  async update(): Promise<void> {
    const { minion, signal } = this;
    this.#isDueAgain = this.#isUpdating;
    if (this.#isUpdating) return;
    clearTimeout(this.#timer);
    this.#published = this.#definitions();
    if (!minion.settings.mine_enabled || this.#published === null || signal.aborted) return;
    this.#isUpdating = true;
    await this.performer()
      .then((performer) => performer.perform([UPDATE], { jid: nextJid(), signal, onResults: () => undefined }))
      .catch((error: unknown) => minion.log.error(`cannot update the mine: ${describeError(error)}`));
    this.#isUpdating = false;
    this.#timer = setTimeout(() => void this.update(), minion.settings.mine_interval * MS_A_MINUTE).unref();
    if (this.#isDueAgain) await this.update();
  }

  noticeNewDefinitions(): void {
    if (!this.#isUpdating && !equals(this.#published, this.#definitions())) void this.update();
  }

  #definitions(): Value {
    const written = [this.minion.facts.opts, this.minion.pillar].map((source) => source.get('mine_functions') ?? null);
    return written.some(isTruthy) ? written : null;
  }
}
