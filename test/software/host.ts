import { reasonAgainstScratchRoot, ScratchRoot } from '../support/scratch-root';

/** A scratch root that runs states written as `pkg.installed {name: app}`, whose IDs are s0, s1 and so on. */
export class SoftwareHost {
  /** Why it cannot be had here, to follow a title. Empty if it can. */
  readonly obstacle: string;
  #root: ScratchRoot | undefined;

  constructor(
    programs: readonly string[],
    private readonly script: string,
  ) {
    const reason = reasonAgainstScratchRoot(...programs);
    this.obstacle = reason ? ` (${reason})` : '';
  }

  readonly start = async (): Promise<void> => {
    this.#root = await ScratchRoot.create();
    await this.#root.sh(this.script);
  };

  readonly stop = async (): Promise<void> => this.#root?.remove();

  get root(): ScratchRoot {
    if (!this.#root) throw new Error('the scratch root has not been started');
    return this.#root;
  }

  apply(...states: string[]): Promise<unknown[]> {
    return this.#run(states, false);
  }

  predict(...states: string[]): Promise<unknown[]> {
    return this.#run(states, true);
  }

  async #run(states: readonly string[], test: boolean): Promise<unknown[]> {
    const declared = states.map((state, index) => `s${index}: {${state.replace(/^(\S+)(.*)$/s, '$1: [$2]')}}\n`);
    this.root.write({ 'salt/states.sls': `#!yaml\n${declared.join('')}` });
    const results = await this.root.call('state.apply', 'states', `test=${String(test)}`);
    if (typeof results === 'object' && results && !Array.isArray(results))
      return Object.values<unknown>({ ...results });
    throw new Error(`the states did not compile: ${String(results)}`);
  }
}
