import { str, type Catalog, type CatalogState, type DeclaredState, type FinishedSls } from '@brine/core';
import { unchanged, type Ending } from './ending';

/** Which files one scope has finished, and how their states ended, for the delayed renders inside it. */
export class FinishedFiles {
  readonly #endings = new Map<string, Ending>();
  #statesByFile: Map<string, CatalogState[]> | undefined;

  constructor(
    private readonly catalog: Catalog,
    private readonly enclosing: FinishedFiles | undefined,
  ) {}

  record(state: DeclaredState, ending: Ending): void {
    if (this.catalog.includes) this.#endings.set(identityOf(state), ending);
  }

  /** The innermost scope that has run the whole of `sls` describes it. */
  find(saltenv: string, sls: string): FinishedSls | undefined {
    const scope = this.#finisherOf(saltenv, sls);
    if (!scope) return undefined;
    const states = scope.#statesOf(sls).map(({ module, fun, id, name, place }) => ({ module, fun, id, name, place }));
    return { states, includes: [...(scope.catalog.includes?.get(sls) ?? [])] };
  }

  /** How a state that this scope inherits ended. */
  inherited(state: DeclaredState): Ending {
    const scope = this.enclosing && this.enclosing.#finisherOf(state.saltenv, state.sls);
    return (scope && scope.#endings.get(identityOf(state))) ?? unchanged(false, 'no enclosing run has run it');
  }

  #finisherOf(saltenv: string, sls: string): FinishedFiles | undefined {
    if (this.#hasFinished(saltenv, sls)) return this;
    let scope = this.enclosing;
    while (scope && !scope.#hasFinished(saltenv, sls)) scope = scope.enclosing;
    return scope;
  }

  #hasFinished(saltenv: string, sls: string): boolean {
    const hasEnded = (state: DeclaredState) => state.saltenv === saltenv && this.#endings.has(identityOf(state));
    return this.catalog.includes?.has(sls) === true && this.#statesOf(sls).every(hasEnded);
  }

  #statesOf(sls: string): CatalogState[] {
    if (!this.#statesByFile) {
      this.#statesByFile = new Map();
      for (const state of this.catalog.states) {
        const states = this.#statesByFile.get(state.sls) ?? [];
        this.#statesByFile.set(state.sls, states);
        states.push(state);
      }
    }
    return this.#statesByFile.get(sls) ?? [];
  }
}

function identityOf({ sls, module, id, name }: DeclaredState): string {
  return [sls, module, id, str(name)].join('\0');
}
