import { repr } from '@brine/core';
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

function heading(name: string, { type, fallback, gathers }: Parameter<unknown>): string {
  if (gathers) return `${gathers === 'positional' ? '*' : '**'}${name}`;
  if (!fallback) return `${name} (${type.label}; required)`;
  const usual = fallback();
  const isShown = typeof usual === 'string' || typeof usual === 'number' || typeof usual === 'boolean';
  return `${name} (${type.label}${isShown ? `; default ${repr(usual)}` : ''})`;
}
