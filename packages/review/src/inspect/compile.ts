import { resolve } from 'node:path';
import type { CompileFacts, Rehearsal, TransformRunner } from '@brine/compiler';
import { BrineError, dict, PILLAR_ERRORS_KEY, type Dict, type Draft, type Secrets, type Value } from '@brine/core';
import type { CompileRequest, FunctionCaller, TransformFolder } from '@brine/core';
import type { PureContext } from '@brine/functions';
import type { Minion } from '../inputs/minions';
import { textIfAny } from '../inputs/text-file';
import type { Realm, Tree } from '../tree';
import { AbsentHost, ON_MASTER, Unanswered, type HostParts } from './absent-host';
import type { Dice } from './dice';
import type { Notebook } from './notebook';
import { isSealedWhole, isStandIn, STAND_IN_KEYRING } from './stand-ins';

/** A minion, with what its looks at several trees share. */
export interface Subject extends Minion {
  readonly secrets: Secrets;
  readonly dice: Dice;
}

export interface Compiled {
  /** After the master's transforms, and without what could not be rendered. */
  readonly draft: Draft;
  /** Whether nothing of pillar or of the states was left out. */
  readonly isWhole: boolean;
  readonly hasStandIns: boolean;
  readonly haveTransformsFailed: boolean;
  /** The transforms that only the minion can apply. */
  readonly onMinion: readonly TransformFolder[];
  /** What its file templates see. */
  readonly scope: PureContext;
}

export const NO_STATES: Draft = { states: [], includes: new Map(), excluded: [], warnings: [] };

/** One minion's pillar and highstate, from the master's own compiler with no host behind it. */
export class MinionCompile {
  readonly #facts: CompileFacts;
  readonly #request: CompileRequest;
  #realm: Realm = 'pillar';
  #hasStandIns = false;
  #haveTransformsFailed = false;
  #scope: PureContext | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly subject: Subject,
    private readonly notebook: Notebook,
  ) {
    const { options, minionOpts } = tree.site;
    const { id, grains } = subject;
    const opts = new Map(minionOpts).set('id', id);
    this.#facts = { id, grains, opts, trees: tree.fetched, rehearsal: this.#rehearsal() };
    const { saltenv, pillarenv } = options;
    this.#request = { source: { kind: 'top' }, goal: 'catalog', test: false, saltenv, pillarenv };
  }

  async run(): Promise<Compiled> {
    const { notebook, tree } = this;
    const pillar = await tree.compiler.compilePillar(this.#facts, this.#request, () => this.#host(ON_MASTER));
    pillar.delete(PILLAR_ERRORS_KEY);
    if (notebook.gaps > 0) notebook.doubt = 'This may be only because a part of pillar is missing.';

    this.#realm = 'states';
    const functions = this.#host(tree.declarations.functions);
    const result = await tree.compiler.compile(this.#facts, this.#request, pillar, {
      functions,
      transforms: this.#transform,
    });
    const {
      draft,
      folders,
      pillar: left,
    } = result.kind === 'draft' ? result : { draft: NO_STATES, folders: [], pillar };
    const hasStandIns = this.#hasStandIns;
    if (hasStandIns) {
      const message = 'encrypted values were not decrypted, and a made-up text stood for each; --decrypt uses the keys';
      notebook.add({ level: 'unchecked', message });
    }
    const isWhole = notebook.gaps === 0;
    return {
      draft,
      isWhole,
      hasStandIns,
      haveTransformsFailed: this.#haveTransformsFailed,
      onMinion: folders,
      scope: this.#scopeWith(left, functions),
    };
  }

  #rehearsal(): Rehearsal {
    const { secrets, dice } = this.subject;
    return {
      onFault: (error) => this.#onFault(error),
      onSecrets: (found) => {
        secrets.add(found);
        this.#hasStandIns ||= found.some(isStandIn);
      },
      externalPillar: (name) => this.#answer(`ext_pillar.${name}`),
      draw: dice.draw,
      keyring: this.tree.site.options.decrypt ? undefined : STAND_IN_KEYRING,
    };
  }

  #onFault(error: BrineError): void {
    const { tree, notebook } = this;
    const place = error.place && tree.locate(error.place, this.#realm);
    if (place && this.#hasStandIns && isSealedWhole(textIfAny(resolve(tree.top, place.file)) ?? '')) {
      const message = 'this file is decrypted before it is read, so it needs --decrypt';
      notebook.add({
        level: 'unchecked',
        message,
        place: { file: place.file, line: 1 },
        leavesGap: true,
        unread: [place.file],
      });
    } else {
      const unread = filesBehind(error).map((file) => tree.locate({ file, line: 1 }, this.#realm).file);
      notebook.addGap(error, place, this.#realm === 'pillar' ? 'a part of pillar' : 'a state file', unread);
    }
  }

  #answer(fun: string): Value {
    const call = { fun, args: [], kwargs: new Map<string, Value>() };
    const answer = this.tree.site.answers.find(call, this.subject);
    if (answer === undefined) throw new Unanswered(call);
    return answer;
  }

  #host(functions: HostParts['functions']): FunctionCaller {
    const { tree, subject } = this;
    const context = () => (this.#scope ??= this.#scopeWith(dict(), host));
    const parts = { minion: subject, dice: subject.dice, answers: tree.site.answers, context };
    const host: FunctionCaller = new AbsentHost({ ...parts, functions });
    return host;
  }

  #scopeWith(pillar: Dict, host: FunctionCaller): PureContext {
    return this.tree.compiler.scopeOfRun(this.#facts, this.#request, pillar, host);
  }

  /** If the transforms fail, the states are still worth checking as they were written. */
  readonly #transform: TransformRunner = async (order, functions) => {
    const unanswered: Unanswered[] = [];
    const noting: FunctionCaller = {
      ...functions,
      async call(call) {
        try {
          return await functions.call(call);
        } catch (error) {
          if (error instanceof Unanswered) unanswered.push(error);
          throw error;
        }
      },
    };
    const outcome = await this.tree.transforms.run(order, noting).catch((error: unknown) => {
      if (unanswered.length === 0) this.notebook.addGap(error, undefined, 'a transform');
      this.#haveTransformsFailed = true;
      this.notebook.doubt ??= 'This may be only because the transforms were not applied.';
      return { draft: order.draft, others: [] };
    });
    for (const error of unanswered) this.notebook.addGap(error, undefined, 'a transform');
    return outcome;
  };
}

/** The files that were rendering when an error stopped them: its own, and those that imported that one. */
function filesBehind({ place, trail, cause }: BrineError): string[] {
  const steps = cause instanceof BrineError ? [...trail, ...cause.trail] : trail;
  const importers = steps.flatMap((step) => /(\S+):\d+/.exec(step)?.[1] ?? []);
  const rendering = place ? [place.file, ...importers] : [];
  return rendering.slice(0, rendering.findIndex((file) => file.endsWith('.sls')) + 1 || undefined);
}
