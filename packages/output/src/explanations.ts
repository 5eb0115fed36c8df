import { repr, str, type Dict, type Value } from '@brine/core';
import { groupAlike } from './fleet/alike';
import type { OutputOptions } from './options';
import { Page } from './page';
import { printableLine } from './printable';

const LONGEST_VALUES = 200;

/** Why a target does or does not match a minion. `matched` is null where its grains or pillar are unknown. */
export interface Explanation {
  readonly minion: string;
  readonly matched: boolean | null;
  readonly terms: readonly { readonly term: string; readonly matched: boolean | null; readonly values: Dict }[];
}

/** A line for each term, under the minions for which it reads the same. Those that match come last. */
export function formatExplanations(
  explanations: readonly Explanation[],
  options: Pick<OutputOptions, 'color'>,
): string {
  const page = new Page(options.color);
  const detailsOf = ({ matched, terms }: Explanation): Value => [
    matched,
    ...terms.map((each) => [each.matched, each.values]),
  ];
  const groups = groupAlike(explanations, detailsOf).sort(
    (a, b) => Number(a.members[0].matched) - Number(b.members[0].matched),
  );
  for (const { members, shared } of groups) {
    const [{ matched, terms }] = members;
    const names = printableLine(members.map(({ minion }) => minion).join(', '));
    page.line(matched ? 'boldGreen' : 'red', `${matched ? 'Matched' : 'Not matched'}: ${names}`);
    const width = Math.max(...terms.map(({ term }) => term.length));
    for (const { term, matched: holds, values } of terms) {
      const seen =
        holds === null ? 'the master has never had this data, or it did not render' : describeValues(values, shared);
      const answer = holds === null ? '?' : holds ? 'yes' : 'no';
      page.line(holds ? 'green' : 'red', `    ${answer.padEnd(3)}  ${printableLine(`${term.padEnd(width)}  ${seen}`)}`);
    }
  }
  return page.text;
}

function describeValues(values: Dict, shared: (value: Value) => Value): string {
  const text = Array.from(values, ([path, value]) => `${str(shared(path))} = ${repr(shared(value))}`).join(', ');
  return text.length > LONGEST_VALUES ? `${text.slice(0, LONGEST_VALUES)}...` : text || 'not set';
}
