import { describePlace, dict, type Dict } from '@brine/core';
import { Page } from '@brine/output';
import type { CheckReport } from '../check';
import type { ListedLack } from '../lacks/lack';
import { counted, countOf, findingsAsData, writeFindings, writePlain } from './findings';

const MOST_PLACES_SHOWN = 3;

export function checkAsText({ minions, states, files, findings, lacks }: CheckReport, inColor: boolean): string {
  const page = new Page(inColor);
  writeFindings(page, findings);
  if (lacks.length > 0) {
    page.line('boldYellow', 'Brine lacks these, which the tree names whether or not these minions reach them:');
    for (const lack of lacks) writePlain(page, `    ${describeLack(lack)}`);
    page.blankLine();
  }
  const [faults, unchecked] = [countOf(findings, 'fault'), countOf(findings, 'unchecked')];
  const counts = [
    counted(faults, 'fault'),
    counted(countOf(findings, 'warning'), 'warning'),
    `${unchecked} not checked`,
  ];
  if (lacks.length > 0) counts.push(`${lacks.length} lacking`);
  const work = `${counted(minions, 'minion')}, ${counted(states, 'state')}, ${counted(files, 'file')}`;
  page.line(faults > 0 ? 'boldRed' : unchecked > 0 ? 'boldYellow' : 'boldGreen', `${work}: ${counts.join(', ')}`);
  return page.text;
}

export function checkAsData({ minions, states, files, findings, lacks }: CheckReport): Dict {
  const lacking = lacks.map(({ kind, name, places }) =>
    dict({ kind, name, places: places.map(({ file, line }) => dict({ file, line })) }),
  );
  return new Map([...dict({ minions, states, files }), ...findingsAsData(findings), ...dict({ lacks: lacking })]);
}

function describeLack({ kind, name, places }: ListedLack): string {
  if (kind === 'Python module') return `${kind} ${places[0]?.file ?? name}`;
  const more = places.length > MOST_PLACES_SHOWN ? ` and ${places.length - MOST_PLACES_SHOWN} more` : '';
  return `${kind} ${name} (${places.slice(0, MOST_PLACES_SHOWN).map(describePlace).join(', ')}${more})`;
}
