import { andThen, BrineError, type Awaitable, type Value } from '@brine/core';
import { builtinGlobals } from '../builtins/globals';
import type { Operations } from '../builtins/library';
import type { RenderRequest } from '../environment';
import type { Loader, Variables } from '../extension';
import { LIMITS } from '../limits';
import type { Site } from '../source';
import { Undefined } from '../values/undefined';
import { Clock } from './clock';
import { layered, Page } from './frame';
import type { Module } from './module';
import { describeStep, Output, type Step } from './output';
import type { Template } from './template';

const LONGEST_TRAIL = 20;

/** What a template set, imported and defined outside any loop or macro. */
export interface TopLevel {
  readonly variables: ReadonlyMap<string, Value>;
  /** Variables that are only data need none. */
  readonly render?: Render;
}

/**
 * The state of one render. A template cannot catch an error, so nothing here is unwound when one is thrown:
 * `site` and `steps` still say where it happened when it reaches `run`.
 */
export class Render {
  output = new Output();
  /** The newest finished capture, so that a `{{ macro() }}` can lead back into the macro. */
  lastCapture: Output | undefined;
  globals: Variables;
  loader: Loader | undefined;
  clock = new Clock(LIMITS.computeSeconds);
  readonly modules = new Map<Template, Module>();
  private readonly builtins: Variables;
  private readonly steps: Step[] = [];

  constructor(
    /** The operation under way. Whatever can fail sets this first. */
    public site: Site,
    readonly operations: Operations,
    private readonly isStrict: boolean,
  ) {
    this.globals = this.builtins = builtinGlobals(operations.draw);
  }

  /** Renders `template` into a new `output`. */
  run(template: Template, request: RenderRequest<unknown>): Awaitable<TopLevel> {
    this.site = template.start;
    this.output = new Output();
    this.globals = layered(request.globals, this.builtins);
    this.loader = request.loader;
    this.clock = new Clock(request.computeSeconds ?? LIMITS.computeSeconds);
    const page = new Page(this, template, layered(request.variables, this.globals));
    const topLevel = { variables: page.top.variables, render: this };
    const fail = (error: unknown) => {
      throw this.placed(error);
    };
    try {
      const done = page.run();
      return done instanceof Promise ? done.then(() => topLevel, fail) : topLevel;
    } catch (error) {
      return fail(error);
    }
  }

  missing(explain: () => string): Value {
    return new Undefined(explain, this.isStrict);
  }

  /** Runs `work` as a link in the trail: `action` from the current site. */
  within<T>(action: string, work: (step: Step) => Awaitable<T>): Awaitable<T> {
    if (this.steps.length >= LIMITS.recursion) {
      throw new BrineError(`macros, includes and imports are nested more than ${LIMITS.recursion} deep`);
    }
    this.clock.check();
    const step = { action, site: this.site };
    this.steps.push(step);
    return andThen(work(step), (result) => {
      this.steps.pop();
      this.site = step.site;
      return result;
    });
  }

  /** What `work` writes, kept out of the current output. */
  capture(work: () => Awaitable<unknown>, step?: Step): Awaitable<Output> {
    const outer = this.output;
    const inner = (this.output = new Output(step));
    return andThen(work(), () => {
      this.output = outer;
      return (this.lastCapture = inner);
    });
  }

  captureWithin(action: string, work: () => Awaitable<unknown>): Awaitable<Output> {
    return this.within(action, (step) => this.capture(work, step));
  }

  private placed(thrown: unknown): unknown {
    const error = thrown instanceof RangeError ? exhaustion(thrown) : thrown;
    if (!(error instanceof BrineError)) return error;
    const steps = this.steps.toReversed();
    const isAtStep = steps[0]?.site === this.site;
    if (error.place) {
      if (!isAtStep) steps.unshift({ action: 'reached', site: this.site });
    } else {
      Object.assign(error, this.site.source.locate(this.site.offset));
      if (isAtStep) steps.shift();
    }

    const trail = steps.map(describeStep);
    const surplus = trail.length - LONGEST_TRAIL;
    if (surplus > 1) trail.splice(LONGEST_TRAIL / 2, surplus, `... ${surplus} more ...`);
    error.trail.push(...trail);
    return error;
  }
}

/** JavaScript's own limits, which a list that holds itself, or recursion through deeply nested tags, can meet first. */
function exhaustion(cause: RangeError): BrineError {
  return new BrineError('too deeply nested or too large to evaluate', { cause });
}
