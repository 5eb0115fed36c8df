import { DELAYED_ARGUMENT, delayedCallsOf, delayedEntry, didYouMean, isDict, isList } from '@brine/core';
import type { Catalog, DeclaredState, DelayedCall, Value } from '@brine/core';
import { flag } from '@brine/functions';
import type { Faults } from '../sls/faults';
import { absoluteName, type SlsFile, type Spot } from '../sls/sls-file';
import type { Chunk } from '../states/chunks';
import type { Declaration } from '../states/declaration';
import type { DelayedWork, RecordedCall, TemplateRun } from './record';
import type { DelayedScope } from './scope';

/** Checks and numbers the entries of every `delayed_render` in one compile. A callback names its entry by that number. */
export class CallTable {
  readonly #calls: RecordedCall[] = [];
  /** Equal calls share a number, so that a loop of callers does not make every callback read a longer record. */
  readonly #numbers = new Map<string, number>();
  /** By the list as it was written, which the states of one `names` share. */
  readonly #numbered = new Map<Value | undefined, Value[]>();
  #extenders: Map<Value | undefined, SlsFile> | undefined;

  constructor(
    private readonly scope: DelayedScope,
    private readonly extensions: readonly Declaration[],
    private readonly faults: Faults,
  ) {}

  read(chunks: readonly Chunk[]): void {
    for (const chunk of chunks)
      if (chunk.args.has(DELAYED_ARGUMENT)) this.faults.attempt(() => this.#readCaller(chunk));
  }

  numbered(state: DeclaredState): DeclaredState {
    const entries = this.#numbered.get(state.args.get(DELAYED_ARGUMENT));
    return entries ? { ...state, args: new Map(state.args).set(DELAYED_ARGUMENT, entries) } : state;
  }

  /** Undefined when no state of the catalog calls anything. */
  workOf({ states }: Pick<Catalog, 'states'>): DelayedWork | undefined {
    if (this.#calls.length === 0) return undefined;
    const named = new Set(
      states.flatMap((state) => (state.onlyProbed ? [] : delayedCallsOf(state))).map((call) => call?.number),
    );
    if (named.size === 0) return undefined;
    const { runs, files } = this.scope;
    const targets = this.#calls.map((call, number) => (named.has(number) ? targetOf(call, runs[call.run]) : null));
    return { calls: this.#calls, targets, runs, files };
  }

  #readCaller({ declaration, args }: Chunk): void {
    const written = args.get(DELAYED_ARGUMENT);
    const calls = delayedCallsOf({ args });
    if (calls.length > 0 && flag.read(args.get('parallel') ?? false)) {
      const message = `'${declaration.id}' cannot be parallel, since its delayed states must run before the next state`;
      throw declaration.file.fault(message, declaration.spot);
    }
    if (this.#numbered.has(written)) return;
    const file = this.#extenderOf(written) ?? declaration.file;
    const entries = calls.map((call, index) => {
      const spot: Spot = isList(written) ? [written, index] : declaration.spot;
      if (call) return delayedEntry({ ...call, number: this.#numberOf(this.#resolve(call, file, spot)) });
      throw file.fault(
        `the ${DELAYED_ARGUMENT} of '${declaration.id}' must be a list of 'block: NAME' and 'sls: NAME'`,
        spot,
      );
    });
    this.#numbered.set(written, entries);
  }

  #numberOf(call: RecordedCall): number {
    const key = JSON.stringify(call);
    const number = this.#numbers.get(key) ?? this.#calls.push(call) - 1;
    this.#numbers.set(key, number);
    return number;
  }

  #resolve({ kind, name }: DelayedCall, file: SlsFile, spot: Spot): RecordedCall {
    const run = this.scope.runOf(file);
    if (kind === 'block') {
      const objection = objectionToCalling(name, this.scope.runs[run]);
      if (objection !== undefined) throw file.fault(objection, spot);
      return { kind, name, run };
    }
    const absolute = absoluteName(name, file.source);
    if (absolute === undefined) throw file.fault(`the delayed SLS '${name}' climbs above the file roots`, spot);
    return { kind, name: absolute, run };
  }

  /** An `extend` that adds a call names a block of its own file. */
  #extenderOf(written: Value | undefined): SlsFile | undefined {
    this.#extenders ??= new Map(
      this.extensions.flatMap(({ parts, file }) =>
        [...parts.values()].flatMap(({ items }) =>
          items.filter(isDict).map((item) => [item.get(DELAYED_ARGUMENT), file] as const),
        ),
      ),
    );
    return this.#extenders.get(written);
  }
}

/** A nested block can be called only from inside the block that holds it. */
function objectionToCalling(name: string, run: TemplateRun | undefined): string | undefined {
  const blocks = run?.blocks ?? [];
  const parentOf = (child: string): string | undefined => blocks.find((block) => block.name === child)?.parent;
  const names = blocks.map((block) => block.name);
  if (!names.includes(name)) return `this file has no delayed block named '${name}'${didYouMean(name, names)}`;
  const holder = parentOf(name);
  if (holder === undefined) return undefined;
  for (let around = run?.block; around !== undefined; around = parentOf(around))
    if (around === holder) return undefined;
  return `the delayed block '${name}' stands inside '${holder}', and can be called only from there`;
}

function targetOf({ kind, name }: RecordedCall, run: TemplateRun | undefined): string {
  return JSON.stringify([run?.saltenv, ...(kind === 'block' ? [run?.sls, name] : [name])]);
}
