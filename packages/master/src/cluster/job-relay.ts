import type { Ending } from '@brine/core';
import type { Job, OpenPart, SharedStore } from '@brine/store';
import { answer, hear, type Channel, type JobOffer, type Route } from '@brine/transport';
import type { Session } from '../fleet/session';
import { missedEnding } from '../jobs/endings';
import type { JobBoard } from '../jobs/job-board';
import { waitPatiently } from '../jobs/patience';
import type { JobWatcher, RunningPart } from '../jobs/running-part';
import type { SharedJobs } from '../jobs/shared-jobs';
import { FollowedParts } from './followed-parts';
import { Handovers } from './handovers';
import type { Membership } from './membership';
import { toPeer } from './messages';
import type { Whereabouts } from './whereabouts';

/** Takes a job to the masters that hold its minions, and word of how it goes back to the one that sent it. */
export class JobRelay implements SharedJobs {
  readonly followed: FollowedParts;
  readonly handovers: Handovers;

  constructor(
    private readonly store: SharedStore,
    private readonly membership: Membership,
    private readonly whereabouts: Whereabouts,
  ) {
    this.followed = new FollowedParts(store);
    this.handovers = new Handovers(store);
  }

  routes(board: JobBoard): Route<Channel>[] {
    return [
      answer(toPeer.offer, async ({ offer, minions, secrets }) => {
        const job = await this.store.job(offer.jid);
        const { sentBy } = job ?? {};
        if (!job || sentBy === undefined) return [];
        // The part of a job that waits is not open yet, and the store grants it to one master only.
        const takeOver = async (ids: string[]) =>
          job.waitsUntil === undefined ? this.store.takeOver(job.jid, ids, sentBy) : ids;
        return board.offerForPeer({ job, offer, minions, secrets }, takeOver);
      }),
      hear(toPeer.progress, ({ jid, progress }) => this.followed.hearProgress(jid, progress)),
      hear(toPeer.ended, ({ jid, minion, ending }) => this.followed.hearEnding(jid, minion, ending)),
    ];
  }

  stamp(patienceMs: number): Pick<Job, 'sentBy' | 'patienceMs'> {
    this.membership.assertSeated();
    return { sentBy: this.store.masterId, patienceMs };
  }

  async expect(daemon: Session): Promise<void> {
    await Promise.all([this.whereabouts.drawTicket(daemon), this.membership.catchUp()]);
  }

  async claim(daemon: Session): Promise<OpenPart[]> {
    await this.handovers.endAllOf(daemon.id);
    return this.whereabouts.claim(daemon);
  }

  handOver(parts: readonly RunningPart[], offer: JobOffer, secrets: string[]): void {
    const byPeer = new Map<Channel | undefined, RunningPart[]>();
    for (const part of parts) {
      this.followed.add(part);
      const peer = this.membership.peerHolding(part.minion);
      const ofPeer = byPeer.get(peer) ?? [];
      byPeer.set(peer, ofPeer);
      ofPeer.push(part);
    }
    for (const [peer, ofPeer] of byPeer) void this.#handTo(peer, ofPeer, offer, secrets);
  }

  follow(part: RunningPart): void {
    const { job, minion } = part;
    if (!part.isAwaitedHere) return;
    this.followed.add(part);
    this.followed.hearEnding(job.jid, minion);
  }

  watcherOf({ jid, sentBy }: Job): JobWatcher | undefined {
    if (sentBy === undefined) return undefined;
    const isOwn = sentBy === this.store.masterId;
    return {
      isRelay: true,
      progress: (progress) => {
        if (isOwn) this.followed.hearProgress(jid, progress);
        const peer = this.membership.peer(sentBy);
        if (peer?.isCongested === false) peer.notify(toPeer.progress, { jid, progress });
      },
      ended: (minion, told, isStored) => {
        const ending = isStored ? undefined : told;
        if (isOwn) this.followed.hearEnding(jid, minion, ending);
        this.membership.peer(sentBy)?.notify(toPeer.ended, { jid, minion, ending });
      },
    };
  }

  async #handTo(peer: Channel | undefined, parts: RunningPart[], offer: JobOffer, secrets: string[]): Promise<void> {
    const [first] = parts;
    if (!first) return;
    const { job, patienceMs } = first;
    const { jid } = offer;
    const minions = parts.map(({ minion }) => minion);
    if (job.waitsUntil === undefined) for (const minion of minions) this.handovers.add({ jid, minion });
    const asked = peer?.request(toPeer.offer, { offer, minions, secrets });
    const taken = asked ? await answerWithin(patienceMs, asked) : [];
    for (const minion of taken ?? []) this.handovers.remove({ jid, minion });
    const missed: Ending = missedEnding(job, taken ? 'it went away as the job was sent' : 'its master did not answer');
    const isTaken = new Set(taken);
    const givenUp = minions.filter((minion) => !isTaken.has(minion));
    await Promise.all(givenUp.map((minion) => this.handovers.giveUp({ jid, minion }, missed)));
    for (const minion of givenUp) this.followed.hearEnding(jid, minion);
  }
}

/** Undefined if there is none in time. */
function answerWithin<Reply>(patienceMs: number, asked: Promise<Reply>): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const stopWaiting = waitPatiently(patienceMs, () => resolve(undefined));
    void asked.then(resolve, () => resolve(undefined)).finally(stopWaiting);
  });
}
