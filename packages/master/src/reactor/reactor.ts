import pLimit, { type LimitFunction } from 'p-limit';
import { BrineError, describeError, dict, encode, str, type Dict, type Ending } from '@brine/core';
import { toPeer } from '../cluster/messages';
import type { Initiator, MasterParts } from '../runners/context';
import { Backlog } from './backlog';
import { Chains, newChain, type Chain, type SharedChain } from './chains';
import { Lane, renderingOf, type QueuedEvent } from './lane';
import type { Reaction } from './reaction';
import { absentFiles, loadRules, type Rule } from './rules';

/** Salt's name for the user of a reaction's job. */
const USER = 'Reactor';
const DROPS_TOLD_EVERY_MS = 1000;
const MINIONS_NAMED = 10;

interface Heard {
  readonly tag: string;
  readonly chain: Chain;
}

/** Starts jobs in answer to this master's own events, as the `reactor` setting says. */
export class Reactor {
  readonly #parts: MasterParts;
  readonly #rules: readonly Rule[];
  readonly #backlog: Backlog;
  readonly #chains: Chains;
  readonly #inTurn: LimitFunction;
  readonly #stopListening: () => void;
  readonly #lanes = new Map<string, Lane>();
  readonly #warned = new Set<string>();
  /** Set while the reactor fires an event of its own. */
  #firingFor: Chain | undefined;
  #dropped = 0;
  isOpen = true;

  constructor(parts: MasterParts) {
    const { settings, events, cluster, log } = parts;
    const { rules, faults } = loadRules(settings.reactor);
    for (const fault of faults) log.error(fault);
    for (const absence of absentFiles(rules, settings)) log.warn(absence);
    this.#parts = parts;
    this.#rules = rules;
    this.#backlog = new Backlog(settings.reactor_worker_hwm);
    parts.tally.queues.set('reactor', () => this.#backlog.count);
    const share = (chain: SharedChain): void => cluster.tellAll(toPeer.chain, chain);
    this.#chains = new Chains(settings.reactor_loop_limit, settings.store === undefined ? undefined : share);
    this.#inTurn = pLimit(settings.reactor_worker_threads);
    this.#stopListening = events.listenToOwn((tag, read, cause) => this.#hear(tag, read, cause));
  }

  adoptChain(chain: SharedChain): void {
    this.#chains.adopt(chain);
  }

  close(): void {
    this.isOpen = false;
    this.#stopListening();
    this.#inTurn.clearQueue();
  }

  #hear(tag: string, read: () => Dict, cause: string | undefined): void {
    const chain = this.#firingFor ?? this.#chains.behind(tag, cause);
    const rules = this.#rules.filter((rule) => rule.matches(tag));
    if (rules.length === 0) return;
    const [files, data] = [new Set(rules.flatMap((rule) => rule.files)), read()];
    // Salt does not react to its reactor's runners, and a reaction to every runner's return counts on that.
    if (files.size === 0 || (/^salt\/(run|wheel)\//.test(tag) && data.get('user') === USER)) return;
    const event = { tag, data, bytes: encode(data).length };
    const release = this.#backlog.take(event.bytes);
    const heard = { tag, chain: chain ?? newChain() };
    if (release) void Promise.all([...files].map((each) => this.#react(each, event, heard))).finally(release);
    else this.#noteDrop(tag);
  }

  async #react(files: string, event: QueuedEvent, heard: Heard): Promise<void> {
    const lane = this.#lanes.get(files) ?? new Lane(renderingOf(files, this.#parts, this));
    this.#lanes.set(files, lane);
    const { reactions, faults, warnings = [] } = await lane.add(event);
    for (const warning of warnings) if (!this.#warned.has(warning)) this.#warn(warning);
    for (const fault of faults) this.#fail(files, heard, fault);
    await Promise.all(reactions.map((reaction) => this.#start(reaction, heard)));
  }

  /** Resolves when a minions' job has been sent, or a runner has ended. */
  async #start(reaction: Reaction, cause: Heard): Promise<void> {
    const { name, client } = reaction;
    if (!this.isOpen) return;
    const verdict = this.#chains.judge(cause.chain, reaction);
    if (verdict.kind === 'stop') {
      if (verdict.loop) this.#tellOfLoop(verdict.loop, cause);
      return;
    }
    const heard = { tag: cause.tag, chain: verdict.chain };
    const initiator = { user: USER, startedBy: `the reaction ${name} to ${heard.tag}` };
    try {
      if (client === 'local') await this.#send(reaction, initiator, heard);
      else await this.#runHere(client, reaction, initiator, heard);
    } catch (error) {
      this.#fail(name, heard, describeError(error));
    }
  }

  async #runHere(
    client: 'runner' | 'wheel',
    { name, call }: Reaction,
    initiator: Initiator,
    heard: Heard,
  ): Promise<void> {
    const started = (jid: string): void => this.#chains.remember(jid, heard.chain);
    const { retcode, isError, value, jid } = await this.#inTurn(() =>
      this.#parts.launcher[client](call, initiator, { started }),
    );
    if (retcode !== 0) this.#fail(name, heard, isError ? str(value) : `${call.fun} failed`, jid);
  }

  #send({ name, call, target, timeoutSeconds }: Reaction, initiator: Initiator, heard: Heard): Promise<void> {
    const { launcher } = this.#parts;
    if (!target) throw new BrineError('it has no target');
    const audience = launcher.audienceOf(target);
    const failures: string[] = [];
    let [jid, untold] = ['', audience.minions.length];
    return launcher.dispatch(
      audience,
      { calls: [call], timeoutSeconds, ...initiator },
      {
        started: (id) => this.#chains.remember((jid = id), heard.chain),
        progress: () => undefined,
        ended: (minion, ending) => {
          if (!hasSucceeded(ending)) failures.push(`${minion} (${ending.outcome})`);
          if (--untold > 0 || failures.length === 0) return;
          this.#fail(name, heard, `${call.fun} failed on ${abridged(failures)}`, jid);
        },
      },
    );
  }

  #warn(warning: string): void {
    this.#warned.add(warning);
    this.#parts.log.warn(warning);
  }

  #fail(reaction: string, { tag, chain }: Heard, error: string, jid?: string): void {
    if (!this.isOpen) return;
    const job = jid === undefined ? '' : ` as the job ${jid}`;
    this.#parts.log.error(`the reaction ${reaction} to ${tag} failed${job}: ${error}`);
    // A broken file that answers failures would otherwise feed itself.
    if (!tag.startsWith('salt/reactor/')) this.#fire('failed', dict({ reaction, tag, error, jid }), chain);
  }

  #tellOfLoop(loop: readonly string[], { tag, chain }: Heard): void {
    const { log, settings } = this.#parts;
    const rate = `more than ${settings.reactor_loop_limit} rounds in a minute (reactor_loop_limit)`;
    log.error(`stopped a loop of reactions at ${rate}: ${loop.join(' -> ')}`);
    this.#fire('loop', dict({ loop: [...loop], tag }), chain);
  }

  #noteDrop(tag: string): void {
    if (tag === 'salt/reactor/dropped' || this.#dropped++ > 0) return;
    setTimeout(() => {
      const count = this.#dropped;
      this.#dropped = 0;
      this.#parts.log.error(`the reactor is full (reactor_worker_hwm), and dropped ${count} events, the first ${tag}`);
      this.#fire('dropped', dict({ count, tag }), newChain());
    }, DROPS_TOLD_EVERY_MS).unref();
  }

  #fire(what: string, data: Dict, chain: Chain): void {
    this.#firingFor = chain;
    try {
      this.#parts.events.fire(`salt/reactor/${what}`, () => data);
    } finally {
      this.#firingFor = undefined;
    }
  }
}

function hasSucceeded({ outcome, result }: Ending): boolean {
  return outcome === 'declined' || (outcome === 'returned' && result?.retcode === 0);
}

function abridged(names: readonly string[]): string {
  const more = names.length > MINIONS_NAMED ? ` and ${names.length - MINIONS_NAMED} more` : '';
  return names.slice(0, MINIONS_NAMED).join(', ') + more;
}
