import { BrineError } from '@brine/core';
import { oneOf, optional, required, type HostContext, type Resource } from '@brine/functions';
import { act, describeFailure } from '../host/act';
import type { Answers } from '../host/answers';
import { shaped } from '../host/word';

export const table = optional(oneOf('filter', 'nat', 'mangle', 'raw', 'security'), 'The table.', 'filter');
export const family = optional(oneOf('ipv4', 'ipv6'), 'The version of IP.', 'ipv4');
export const chainName = shaped('the name of a chain', /^[^-!\s]\S*$/);
export const chain = required(chainName, 'The chain.');
export const policy = required(oneOf('ACCEPT', 'DROP'), 'What becomes of a packet that no rule decides on.');

export type Family = 'ipv4' | 'ipv6';

export interface Chain {
  /** Only the kernel's own chains have one. */
  readonly policy: string | undefined;
  readonly ruleCount: number;
}

export function programOf(family: Family): string {
  return family === 'ipv6' ? 'ip6tables' : 'iptables';
}

/** One of the kernel's tables, for one version of IP. */
export class Table {
  readonly program: string;
  readonly #name: string;
  readonly #answers: Answers;

  constructor({ table, family }: { table: string; family: Family }, answers: Answers) {
    this.program = programOf(family);
    this.#name = table;
    this.#answers = answers;
  }

  async chains(): Promise<Map<string, Chain>> {
    const chains = new Map<string, Chain>();
    for (const line of await this.#answers.lines(this.program, ...this.#words('--list-rules'))) {
      const [command, name = '', policy] = line.split(' ');
      const known = chains.get(name);
      if (command === '-P' || command === '-N') chains.set(name, { policy, ruleCount: 0 });
      else if (known) chains.set(name, { ...known, ruleCount: known.ruleCount + 1 });
    }
    return chains;
  }

  /** Whether any rule jumps to the chain. */
  async isReferredTo(chain: string): Promise<boolean> {
    const lines = await this.#answers.lines(this.program, ...this.#words('--list-rules'));
    return lines.some((line) => line.endsWith(` -j ${chain}`) || line.endsWith(` -g ${chain}`));
  }

  /** Whether the chain has the rule, or else what the rule refers to that is missing. Only iptables can compare rules. */
  async check(chain: string, rule: readonly string[]): Promise<boolean | Resource> {
    const answer = await this.#answers.of(this.program, ...this.#words('--check', chain, ...rule));
    if (answer.status <= 1) return answer.status === 0;
    const target = /(?:Chain '|Couldn't load target `)([^']+)'/.exec(answer.stderr)?.[1];
    if (target !== undefined) return this.resourceOf(target);
    const set = /Set (\S+) doesn't exist/.exec(answer.stderr)?.[1];
    if (set !== undefined) return { kind: 'IP set', name: set };
    throw new BrineError(describeFailure(this.program, answer));
  }

  async change(words: readonly string[], context: HostContext): Promise<void> {
    await act(this.program, this.#words(...words), context);
  }

  resourceOf(chain: string): Resource {
    return { kind: 'chain', name: `${chain} in the ${this.#name} table of ${this.program}` };
  }

  #words(...words: string[]): string[] {
    return ['--wait', '--table', this.#name, ...words];
  }
}
