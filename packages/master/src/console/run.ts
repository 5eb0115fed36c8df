import type { Requisites, RunAnswer, RunState } from '@brine/console';
import { decodeAs, isDict, jidSchema, MADE, outlineSchema, type Dict, type Outline, type Value } from '@brine/core';
import { magnitude, printable, printableLine, readRun, type StateReport } from '@brine/output';
import type { PartId } from '@brine/store';
import type { RunnerContext } from '../runners/context';
import { asStateRun, digestOf } from './reader';
import { detailsOf, headingOf, LONGEST, returnedText, stateOutcomeOf } from './wording';

const DAY_MS = 86_400_000;

export async function run(id: PartId, { store }: Pick<RunnerContext, 'store'>): Promise<RunAnswer | null> {
  const [job, part] = [await store.job(id.jid), await store.part(id)];
  if (!job || !part) return null;
  const { outcome, reason } = digestOf(id.minion, part.ending);
  const answer = { job: headingOf(job), outcome, reason: reason && printable(reason), states: [] };
  const result = part.ending && asStateRun(part.ending).result;
  if (!result) return answer;
  const { value } = result;
  const reports = result.outputter === 'highstate' ? readRun(value) : undefined;
  if (!reports || !isDict(value)) return { ...answer, value: returnedText(value, outcome === 'failed', LONGEST.inRun) };
  const outline = readOutline(result.outline, reports.length);
  return { ...answer, states: statesOf(reports, value, outline), requisites: outline && requisitesOf(outline) };
}

/** The master stores an outline unread. One that is malformed, or of a later format, counts as none. */
function readOutline(bytes: Uint8Array | undefined, stateCount: number): Outline | undefined {
  try {
    const outline = bytes && decodeAs(outlineSchema, bytes);
    return outline?.files.length === stateCount ? outline : undefined;
  } catch {
    return undefined;
  }
}

function statesOf(reports: readonly StateReport[], returned: Dict, outline: Outline | undefined): RunState[] {
  const earlier = new Map<string | undefined, number>();
  const firstStart = timeOfDay(reports[0]?.started);
  return reports.map((report, index) => {
    const field = (name: string): Value | undefined => {
      const fields = returned.get(report.key);
      return isDict(fields) ? fields.get(name) : undefined;
    };
    const caller = earlier.get(report.parent);
    earlier.set(report.key, index);
    const duration = magnitude(report.duration);
    return {
      id: printableLine(report.id),
      fun: printableLine(report.fun),
      outcome: stateOutcomeOf(report, field('presult') !== undefined),
      ...detailsOf({ ...report, changes: report.predictedChanges ?? report.changes }, LONGEST.inRun),
      ...(outline ? originOf(index, outline) : { transforms: [] }),
      // A return has only the time of day, so a run may cross midnight.
      start: (timeOfDay(report.started) - firstStart + DAY_MS) % DAY_MS || 0,
      duration: Number.isFinite(duration) ? Math.max(duration, 0) : 0,
      caller,
      jid: jidSchema.safeParse(field('__jid__')).data,
    };
  });
}

function timeOfDay(text = ''): number {
  return Date.parse(`1970-01-01T${text}Z`);
}

function originOf(index: number, outline: Outline): Pick<RunState, 'source' | 'transforms'> {
  const nameAt = (number = -1): string => printableLine(outline.names[number] ?? '');
  const steps = outline.distinctHistories[outline.histories[index] ?? 0] ?? [];
  const line = outline.lines[index] ?? 0;
  return {
    source: nameAt(outline.files[index]) + (line > 0 ? `:${line}` : ''),
    transforms: steps.map((step) => {
      const [name = '', ...set] = step.map((number) => nameAt(number));
      return { name, isMaker: set.includes(MADE), args: set.filter((each) => each !== MADE) };
    }),
  };
}

/** Every link points forward in time, so of the two ends of a `prereq` only the later one's is kept. */
function requisitesOf({ links, groups }: Outline): Requisites {
  const listed: Requisites['links'] = [];
  for (const [kind, references] of links) {
    if (kind === 'prereq') continue;
    for (let at = 0; at + 1 < references.length; at += 2) {
      const [needed = 0, needing = 0] = references.slice(at, at + 2);
      listed.push({ kind: kind === 'prerequired' ? 'prereq' : kind, needed, needing });
    }
  }
  return { links: listed, groups };
}
