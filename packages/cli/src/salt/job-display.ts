import {
  commandName,
  compareText,
  describeAbsence,
  OUTCOMES,
  type Ending,
  type JobOutcome,
  type Value,
} from '@brine/core';
import { groupFleet, newsOf, type MinionNews } from '@brine/output';
import { complain, EXIT } from '../command';
import { describePlan, isWorthApplying } from '../plan-hint';
import type { Printer } from '../printer';
import type { SaltFlags } from './flags';

/** Shows one job's endings as they arrive, and works out the exit code from them. */
export class JobDisplay {
  jid: string | undefined;
  readonly #printer: Printer;
  readonly #flags: SaltFlags;
  readonly #counts = new Map<JobOutcome, number>();
  readonly #gathered: [minion: string, value: Value][] = [];
  readonly #news: MinionNews[] = [];
  #gatheredOutputter: string | undefined;
  #failures = 0;
  #hasPlan = false;

  constructor(printer: Printer, flags: SaltFlags) {
    this.#printer = printer;
    this.#flags = flags;
  }

  started(jid: string): void {
    this.jid = jid;
    if (this.#flags.async) this.#printer.say(`Executed command with job ID: ${jid}`);
    else if (this.#flags.verbose) this.#printer.say(`Executing job with jid ${jid}\n${'-'.repeat(43)}\n`);
    else if (this.#flags.showJid) this.#printer.say(`jid: ${jid}`);
  }

  ended(minion: string, ending: Ending): void {
    const { outcome, result } = ending;
    this.#printer.progress?.finish(minion);
    this.#counts.set(outcome, (this.#counts.get(outcome) ?? 0) + 1);
    const hasReturned = outcome === 'returned' && result !== undefined;
    if (hasReturned && result.retcode !== 0) this.#failures++;
    this.#hasPlan ||= result !== undefined && isWorthApplying(result);
    if (this.#printer.groupsMinions) {
      if (hasReturned || !this.#flags.hideTimeout) this.#news.push(newsOf(minion, ending));
    } else if (hasReturned) {
      this.#show(minion, result.value, result.outputter);
    } else if (!this.#flags.hideTimeout) {
      // A program could take the states that had finished for a whole run, so only people are shown them.
      if (result && this.#printer.isForPeople && !this.#flags.static)
        this.#show(minion, result.value, result.outputter);
      const advice = outcome === 'lost' ? `\nIf it comes back, its return is kept: ${this.lookupCommand}` : '';
      this.#show(minion, describeAbsence(ending) + advice);
    }
  }

  get lookupCommand(): string {
    return `${commandName('salt-run')} jobs.lookup_jid ${this.jid ?? ''}`;
  }

  /** Prints what `--static` or `--out=fleet` has held back. */
  flush(): void {
    this.#printer.progress?.close();
    if (this.#news.length > 0) this.#printer.printGroups(groupFleet(this.#news));
    if (!this.#flags.static || this.#printer.groupsMinions) return;
    this.#printer.print(new Map(this.#gathered.sort(([a], [b]) => compareText(a, b))), this.#gatheredOutputter);
  }

  /** Gives the exit code. */
  finish(): number {
    this.flush();
    const absences = OUTCOMES.flatMap((outcome) => {
      const count = this.#counts.get(outcome);
      return outcome === 'returned' || count === undefined ? [] : [`${count} ${outcome}`];
    });
    if (this.#flags.summary) this.#printer.say(this.#summary());
    if (this.#hasPlan && this.#printer.isForPeople) complain(describePlan(this.jid));
    if (this.#failures > 0) complain('ERROR: Minions returned with non-zero exit code');
    if (absences.length > 0) complain(`ERROR: Not every minion returned: ${absences.join(', ')}`);
    return this.#failures > 0 || absences.length > 0 ? EXIT.failed : EXIT.ok;
  }

  #show(minion: string, value: Value, outputter?: string): void {
    if (this.#flags.static) this.#gathered.push([minion, value]);
    else this.#printer.print(new Map([[minion, value]]), outputter);
    this.#gatheredOutputter ??= outputter;
  }

  #summary(): string {
    const targeted = [...this.#counts.values()].reduce((sum, count) => sum + count, 0);
    const returned = this.#counts.get('returned') ?? 0;
    const rule = '-'.repeat(43);
    return [
      ...['', rule, 'Summary', rule],
      `# of minions targeted: ${targeted}`,
      `# of minions returned: ${returned}`,
      `# of minions that did not return: ${targeted - returned}`,
      `# of minions with errors: ${this.#failures}`,
      rule,
    ].join('\n');
  }
}
