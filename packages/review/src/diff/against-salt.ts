import { buildCatalog } from '@brine/catalog';
import { BrineError, type DeclaredState } from '@brine/core';
import type { Finding, Shared } from '../findings';
import type { Lowstate } from '../inputs/lowstate';
import type { Subject } from '../inspect/compile';
import { Dice } from '../inspect/dice';
import { Inspector, subjectFor, type Inspection } from '../inspect/inspector';
import type { Tree } from '../tree';
import type { Change } from './change';
import { bearingOnDiff, Comparison, type DiffReport } from './comparison';
import { asResolved } from './outline';
import { compareStates, type Outline } from './states';

/** A value that is drawn from only a few may come out the same by luck. */
const FURTHER_THROWS = 8;
/** It moves every part of a date: 50 days, an hour, a minute and a second. */
const SKEW_MS = (50 * 86_400 + 3661) * 1000;

const MAY_BE_CHANCE: Finding = {
  level: 'warning',
  message: 'the states read the clock or chance, which may explain a difference',
};

const unchecked = (message: string): Finding => ({ level: 'unchecked', message });

/** Where Brine would compile for a minion anything other than what Salt's `state.show_lowstate` gave. */
export async function compareWithSalt(lowstates: ReadonlyMap<string, Lowstate>, tree: Tree): Promise<DiffReport> {
  const { fleet, findings } = tree.site;
  const [inspector, comparison] = [new Inspector(tree), new Comparison()];
  const ids = new Set(fleet.minions.map(({ id }) => id));
  // `salt-call` prints its own host's return under `local`.
  const own = ids.size === 1 && lowstates.size === 1 ? lowstates.get('local') : undefined;
  comparison.addFindings([...findings, ...bearingOnDiff(tree.findings)]);
  for (const minion of fleet.minions) {
    const subject = subjectFor(minion);
    const outcome = await compareMinion(own ?? lowstates.get(minion.id), inspector, subject);
    if (outcome.changes) comparison.addChanges(outcome.changes, subject);
    comparison.addFindings(outcome.findings, subject);
  }
  const told = new Set(fleet.findings.flatMap(({ minions }) => minions));
  const strangers = own ? [] : [...lowstates.keys()].filter((id) => !ids.has(id) && !told.has(id));
  const unknown: Shared<Finding> = {
    ...unchecked('the lowstate has minions whose grains the minions file lacks'),
    minions: strangers,
  };
  return comparison.report(strangers.length > 0 ? [...fleet.findings, unknown] : fleet.findings);
}

async function compareMinion(
  lowstate: Lowstate | undefined,
  inspector: Inspector,
  subject: Subject,
): Promise<{ changes?: Change[]; findings: Finding[] }> {
  if (!lowstate) return { findings: [unchecked('the lowstate has no entry for the minion')] };
  // It comes first, since it learns the secrets that Salt's complaint may quote.
  const inspection = await inspector.inspect(subject, { rendersFiles: false });
  if ('failure' in lowstate) return { findings: [unchecked(`Salt gave no states, only this: ${lowstate.failure}`)] };
  const findings = bearingOnDiff(inspection.findings);
  // With a part missing, any difference might be due to it. Salt's side also has in the clear what was not decrypted.
  if (!inspection.isWhole || inspection.hasStandIns || !inspection.catalog)
    return {
      findings: [
        ...findings,
        unchecked('Brine could not compile all of the highstate here, so none of it was compared'),
      ],
    };

  const ours = outlineOf(inspection, inspector.tree);
  const theirs = outlineOfSalts(lowstate, inspection);
  if (typeof theirs === 'string') return { findings: [...findings, unchecked(theirs)] };
  const changes = compareStates(theirs, ours);
  if (changes.length === 0 || !subject.dice.wasThrown) return { changes, findings };

  const unsteady = await unsteadyParts(ours, inspector, subject);
  const steady = changes.flatMap((change) => withoutParts(change, unsteady));
  const leftOut = [...unsteady].map((part) => unchecked(`${part} comes out differently each time`));
  return { changes: steady, findings: [...findings, ...leftOut, ...(steady.length > 0 ? [MAY_BE_CHANCE] : [])] };
}

/** The states and arguments that differ between compiles of one tree, at other times and with other luck. */
async function unsteadyParts(first: Outline, inspector: Inspector, subject: Subject): Promise<Set<string>> {
  const parts = new Set<string>();
  for (let round = 1; round <= FURTHER_THROWS; round++) {
    const again = await inspector.inspect({ ...subject, dice: new Dice(round * SKEW_MS) }, { rendersFiles: false });
    for (const change of compareStates(first, outlineOf(again, inspector.tree))) {
      if (change.kind !== 'state' || change.verb !== 'changed') parts.add(change.name);
      else for (const { field } of change.fields) parts.add(`'${field}' of ${change.name}`);
    }
  }
  return parts;
}

function withoutParts(change: Change, parts: ReadonlySet<string>): Change[] {
  if (parts.has(change.name)) return [];
  if (change.kind !== 'state' || change.verb !== 'changed') return [change];
  const fields = change.fields.filter(({ field }) => !parts.has(`'${field}' of ${change.name}`));
  return fields.length > 0 ? [{ ...change, fields }] : [];
}

function outlineOf({ draft, catalog }: Inspection, tree: Tree): Outline {
  const placeOf = ({ place, saltenv }: DeclaredState) => tree.locate(place, 'states', saltenv);
  return { states: catalog ? asResolved(draft.states, catalog, placeOf) : [], covers: () => true };
}

/** Or why there is none. */
function outlineOfSalts(states: readonly DeclaredState[], { draft }: Inspection): Outline | string {
  try {
    const catalog = buildCatalog(states, { includes: draft.includes, excluded: draft.excluded });
    return { states: asResolved(states, catalog, () => undefined), covers: () => true };
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    return `the requisites in Salt's lowstate cannot be resolved: ${error.message}`;
  }
}
