import type { Job } from '@brine/store';
import { fromMaster, type Channel, type JobOffer } from '@brine/transport';
import { missedEnding, type Endings } from './endings';
import { UNWATCHED_PATIENCE_MS } from './patience';
import { RunningPart } from './running-part';
import type { RunningParts } from './running-parts';
import type { SharedJobs } from './shared-jobs';
import type { WaitingJobs } from './waiting-jobs';

/** Keeps an eye on each running part's connection, and ends the part when its minion is silent for too long. */
export class PartWatch {
  readonly #watchedChannels = new WeakSet<Channel>();

  constructor(
    private readonly running: RunningParts,
    private readonly endings: Endings,
    private readonly waiting: WaitingJobs,
    private readonly shared: SharedJobs | undefined,
  ) {}

  /** For a part that nobody on this master began by waiting for. */
  track(job: Job, minion: string): RunningPart {
    const patienceMs = job.patienceMs ?? UNWATCHED_PATIENCE_MS;
    return this.running.add(new RunningPart(job, minion, patienceMs, this.shared?.watcherOf(job)));
  }

  openOffer(part: RunningPart, channel: Channel): RunningPart {
    this.running.add(part).isOffered = true;
    this.expectOver(channel, part);
    return part;
  }

  sendOffer(part: RunningPart, offer: JobOffer): void {
    // The minion may have gone, or come back, while the offer waited for its turn.
    if (!part.isOffered || this.running.of(part.minion).get(offer.jid) !== part) return;
    part.waitOrGiveUp(() => this.withdraw(part, 'it did not answer the job in time'));
    part.channel?.notify(fromMaster.job, offer);
  }

  withdraw(part: RunningPart, why: string): void {
    part.isOffered = false;
    const ending = missedEnding(part.job, why);
    part.stopWaiting();
    if (part.job.waitsUntil === undefined) {
      void this.endings.declare(part, ending);
      return;
    }
    this.endings.release(part.minion, part.job.jid, ending);
    this.waiting.offerLater(part.minion);
  }

  expectOver(channel: Channel, part: RunningPart): void {
    part.channel = channel;
    if (channel.isOpen && this.#watchedChannels.has(channel)) return;
    this.#watchedChannels.add(channel);
    const { minion } = part;
    void channel.closed.then(({ reason }) => {
      for (const each of this.running.of(minion).values()) {
        if (each.channel !== channel) continue;
        if (each.isOffered) this.withdraw(each, 'it went away as the job was sent');
        else this.awaitMinion(each, `it went away in mid-job (${reason})`);
      }
    });
  }

  awaitMinion(part: RunningPart, reason: string): void {
    part.waitOrGiveUp(() => void this.endings.declare(part, { outcome: 'lost', reason, result: part.partialResult() }));
  }
}
