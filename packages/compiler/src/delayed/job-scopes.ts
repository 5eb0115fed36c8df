import { createHash, randomUUID } from 'node:crypto';
import { BrineError, type Awaitable, type DelayedRequest } from '@brine/core';
import type { DelayedOrder } from './compile-delayed';

/** What a compile leaves for its delayed renders. */
export interface Scope {
  /** For each of its calls, what the repeat limit counts, or null if its catalog does not make that call. */
  readonly targets: readonly (string | null)[];
  readonly record: Uint8Array;
}

/** A compile's result in whatever form it travels, with its scope if it has delayed renders. */
export interface Scoped<Result> {
  readonly result: Result;
  readonly scope?: Scope | undefined;
}

/** The same for the minion, which gets only the name to call back with. */
export interface Answer<Result> {
  readonly result: Result;
  readonly scope?: string | undefined;
}

/** Where one minion's compiles in one job are kept. */
export interface RenderLedger<Result> {
  find(name: string): Awaitable<Partial<Scoped<Result>> | undefined>;
  /** A delayed render is added under its target, which `count` counts. False if the name is taken or the job is over. */
  add(name: string, entry: Partial<Scoped<Result>>, target?: string): Awaitable<boolean>;
  count(target: string): Awaitable<number>;
}

/** Keeps the scope of a job's first compile. */
export async function openScopeIn<Result>(
  ledger: RenderLedger<Result>,
  { result, scope }: Scoped<Result>,
): Promise<Answer<Result>> {
  if (!scope) return { result };
  const name = randomUUID();
  if (await ledger.add(name, { scope })) return { result, scope: name };
  throw new BrineError('the compile has delayed renders, and its job is not running on this minion');
}

/** The same for every repeat of a callback, and for no other. */
function callbackName({ scope, caller, entry }: DelayedRequest): string {
  return createHash('sha256')
    .update(JSON.stringify([scope, caller, entry]))
    .digest('base64url');
}

/** Answers a callback with only what the ledger holds, so any master can. A repeat gets the same answer and counts once. */
export async function answerCallback<Result>(
  ledger: RenderLedger<Result>,
  request: DelayedRequest,
  compile: (order: DelayedOrder) => Promise<Scoped<Result>>,
): Promise<Answer<Result>> {
  const name = callbackName(request);
  const earlier = await ledger.find(name);
  if (earlier?.result !== undefined) return { result: earlier.result, scope: earlier.scope && name };

  const { call, prevRet, pillar } = request;
  const { scope: parent } = (await ledger.find(request.scope)) ?? {};
  const target = parent?.targets[call];
  if (!parent || typeof target !== 'string') {
    throw new BrineError('no job that is running on this minion has named that delayed render');
  }
  const timesRendered = await ledger.count(target);
  const { result, scope } = await compile({ record: parent.record, call, timesRendered, prevRet, pillar });
  // Of two repeats that overlap, the first to be stored is the answer to both.
  const isFirst = await ledger.add(name, { result, scope }, target);
  return isFirst ? { result, scope: scope && name } : answerCallback(ledger, request, compile);
}

/** The ledger of a masterless run, which no restart outlives and whose callbacks are never repeated. */
export function ledgerInMemory<Result>(): RenderLedger<Result> {
  const scopes = new Map<string, Partial<Scoped<Result>>>();
  const counts = new Map<string, number>();
  return {
    find: (name) => scopes.get(name),
    count: (target) => counts.get(target) ?? 0,
    add(name, { scope }, target) {
      if (scope) scopes.set(name, { scope });
      if (target !== undefined) counts.set(target, (counts.get(target) ?? 0) + 1);
      return true;
    },
  };
}
