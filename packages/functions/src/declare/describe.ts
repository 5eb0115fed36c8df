import { repr, type Value } from '@brine/core';
import type { Signature } from './bind';
import type { Parameter } from './parameters';

export interface Documented extends Signature {
  readonly summary: string;
}

/** A declaration as `sys.doc` shows it. */
export function describeDeclaration({ summary, parameters, refuses = [] }: Documented): string {
  const described = Object.entries(parameters).map(
    ([name, parameter]) => `${heading(name, parameter)}\n    ${parameter.description}`,
  );
  const refused = refuses.length > 0 ? `Salt's arguments that are refused: ${refuses.join(', ')}.` : '';
  return [summary, described.join('\n'), refused].filter(Boolean).join('\n\n');
}

/** As Python writes it, with stars before one that gathers. */
export function nameOfParameter(name: string, { gathers }: Parameter<unknown>): string {
  return gathers ? `${gathers === 'positional' ? '*' : '**'}${name}` : name;
}

/** A default, unless there is none, or it is more than a plain value or a list of such. */
export function plainDefault({ fallback }: Parameter<unknown>): Value | undefined {
  const usual = fallback?.();
  return isPlain(usual) || (Array.isArray(usual) && usual.length > 0 && usual.every(isPlain)) ? usual : undefined;
}

function isPlain(value: unknown): value is string | number | boolean {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

function heading(name: string, parameter: Parameter<unknown>): string {
  if (parameter.gathers) return nameOfParameter(name, parameter);
  if (!parameter.fallback) return `${name} (${parameter.type.label}; required)`;
  const usual = plainDefault(parameter);
  return `${name} (${parameter.type.label}${usual === undefined ? '' : `; default ${repr(usual)}`})`;
}
