import { isBytes, isDict, isList, type Value } from '@brine/core';
import { TextError } from './text';
import { parseYamlFragment } from './yaml/parse';

const KEYWORD = /^([\p{L}_][\p{L}\p{N}_.-]*)=(?!=)([^\n]*)\n?$/u;
const JOB_ID = /^\d{20}$/;

/** The words after a function's name on the command line, as Salt reads them. */
export function parseArguments(words: readonly string[]): { args: Value[]; kwargs: Map<string, Value> } {
  const args: Value[] = [];
  const kwargs = new Map<string, Value>();
  for (const word of words) {
    const [, name, text] = word.includes('=') ? (KEYWORD.exec(word) ?? []) : [];
    if (name !== undefined && text !== undefined) kwargs.set(name, parseArgument(text));
    else args.push(parseArgument(word));
  }
  return { args, kwargs };
}

/** One value from the command line: YAML, except where that would lose part of what was typed. */
export function parseArgument(text: string): Value {
  if (text === 'None') return null;
  if (isLiteral(text)) return text;
  const value = yamlOrText(text);
  if (isDict(value)) return text.startsWith('{') ? value : text;
  if (isList(value)) return text.startsWith('[') ? value : text;
  const mayHaveLostComment = text.includes('#') && (value === null || typeof value === 'string');
  return mayHaveLostComment || isBytes(value) ? text : value;
}

function isLiteral(text: string): boolean {
  const trimmed = text.trim();
  const isGroupedDigits = trimmed.includes('_') && /^[\d_]+$/.test(trimmed);
  return (
    ['', '---', '...', '|', '!'].includes(trimmed) || /[\t\r\n]/.test(text) || isGroupedDigits || JOB_ID.test(text)
  );
}

function yamlOrText(text: string): Value {
  try {
    return parseYamlFragment(text, 'argument');
  } catch (error) {
    if (error instanceof TextError) return text;
    throw error;
  }
}
