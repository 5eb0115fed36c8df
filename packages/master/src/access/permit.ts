import type { AccessList, FunctionRule, Grant, MasterSettings } from '@brine/config';
import type { Call, Value } from '@brine/core';
import type { Job } from '@brine/store';
import { compileTarget, parseTarget } from '@brine/target';
import type { Identity } from '@brine/transport';
import type { Roster } from '../fleet/roster';
import { ForbiddenError } from './forbidden';
import { allows, allowsOnMaster, isBlanket, namesUser } from './rules';

export type MinionTest = (id: string) => boolean;
export type JobFacts = Pick<Job, 'calls' | 'user' | 'notes'>;
type Settings = Pick<MasterSettings, 'external_auth' | 'permissive_acl' | 'nodegroups'>;

interface MinionRight {
  readonly covers: MinionTest;
  /** Absent from a right to view. */
  readonly rule: FunctionRule | undefined;
  readonly isFleetWide: boolean;
}

/** What one user may do and see. Its targets are matched anew for each question, so it follows the fleet. */
export class Permit {
  /** The access list as the operator wrote it. */
  readonly written: Value[];
  /** Whether they see every job and event, the master's own among them. */
  readonly viewsAll: boolean;
  /** Whether they may run any function on any minion. */
  readonly mayDoAnything: boolean;
  readonly #grants: readonly Grant[];
  readonly #rights: readonly MinionRight[];

  constructor(
    readonly identity: Identity,
    settings: Settings,
    roster: Pick<Roster, 'targeted'>,
  ) {
    const lists = listsOf(identity, settings);
    this.written = lists.flatMap(({ written }) => written);
    this.#grants = lists.flatMap(({ grants }) => grants);
    this.#rights = this.#grants.flatMap((grant) => {
      if (grant.kind === 'master') return [];
      const { target = '*' } = grant;
      const matches = compileTarget(parseTarget(target, { type: 'compound', nodegroups: settings.nodegroups }));
      const covers = (id: string): boolean => matches(roster.targeted(id) ?? { id }) === true;
      return { covers, rule: grant.kind === 'call' ? grant.rule : undefined, isFleetWide: target === '*' };
    });
    this.viewsAll = this.#rights.some(({ rule, isFleetWide }) => !rule && isFleetWide);
    this.mayDoAnything = this.#rights.some(({ rule, isFleetWide }) => isFleetWide && rule && isBlanket(rule));
  }

  /** Whether they have any right to the minion. */
  readonly seesMinion: MinionTest = (id) => this.#rights.some(({ covers }) => covers(id));

  /** Whether they see all that the minion does. */
  readonly viewsMinion: MinionTest = (id) => this.#rights.some(({ rule, covers }) => !rule && covers(id));

  /** The minions on which they may make the call, or undefined if there can be none. */
  whereAllowed(call: Call): MinionTest | undefined {
    const rights = this.#rights.filter(({ rule }) => rule && allows(rule, call));
    return rights.length === 0 ? undefined : (id) => rights.some(({ covers }) => covers(id));
  }

  mayCallEverywhere(call: Call): boolean {
    return this.#rights.some(({ rule, isFleetWide }) => isFleetWide && rule && allows(rule, call));
  }

  mayCallOnMaster(kind: string, call: Call): boolean {
    return this.#grants.some((grant) => grant.kind === 'master' && allowsOnMaster(grant, kind, call));
  }

  /** Whether a right narrower than a bare `@runner` allows the call. */
  namesRunner(call: Call): boolean {
    return this.#grants.some(
      (grant) =>
        grant.kind === 'master' &&
        !(grant.scope === 'runner' && isBlanket(grant.rule)) &&
        allowsOnMaster(grant, 'runner', call),
    );
  }

  /** Two logins may each have an `alice`, and so may the master's host. */
  hasStarted({ user, notes }: JobFacts): boolean {
    return user === this.identity.name && notes?.get('eauth') === this.identity.eauth;
  }

  /** Whether they see the whole job, whichever minions it has. Nobody else sees a job of the master's own. */
  seesWhole(job: JobFacts): boolean {
    return this.viewsAll || this.hasStarted(job);
  }

  /** The minions whose part in a job they see: those that they view, and those where they could have run it. */
  whereSeen(job: JobFacts): MinionTest | undefined {
    if (this.seesWhole(job)) return () => true;
    const tests = job.calls.map((call) => this.whereAllowed(call));
    if (tests.includes(undefined) && this.#rights.every(({ rule }) => rule)) return undefined;
    return (id) => this.viewsMinion(id) || tests.every((isAllowed) => isAllowed?.(id));
  }

  mayStop(job: JobFacts): boolean {
    return this.mayDoAnything || this.hasStarted(job);
  }

  refuse(what: string): never {
    throw new ForbiddenError(`${this.identity.name} may not ${what}`);
  }
}

/** As in Salt, `*` is for the users whom no other entry names, unless `permissive_acl` is set. */
function listsOf({ eauth, name, groups }: Identity, settings: Settings): AccessList[] {
  const lists = settings.external_auth.get(eauth)?.lists ?? [];
  const isGroup = ({ holder }: AccessList): boolean => holder.endsWith('%');
  const named = lists.filter((list) => !isGroup(list) && list.holder !== '*' && namesUser(list.holder, name));
  const ofGroups = lists.filter((list) => isGroup(list) && groups.includes(list.holder.slice(0, -1)));
  const ofAnyone = named.length === 0 || settings.permissive_acl ? lists.filter(({ holder }) => holder === '*') : [];
  return [...named, ...ofGroups, ...ofAnyone];
}
