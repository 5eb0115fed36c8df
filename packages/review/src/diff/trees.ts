import { resolve } from 'node:path';
import { delayedCallsOf, DELAYED_ARGUMENT, dict, type DeclaredState } from '@brine/core';
import type { Finding } from '../findings';
import { Inspector, subjectFor, type Inspection } from '../inspect/inspector';
import { textIfAny } from '../inputs/text-file';
import type { Tree } from '../tree';
import type { Change } from './change';
import { bearingOnDiff, Comparison, type DiffReport } from './comparison';
import { FileComparer } from './files';
import { asWritten } from './outline';
import { compareStates } from './states';

/** What each minion would get from `after` that it did not from `before`. */
export async function compareTrees(before: Tree, after: Tree): Promise<DiffReport> {
  const { fleet, findings } = after.site;
  const [olds, news] = [new Inspector(before), new Inspector(after)];
  const [comparison, files, sources] = [new Comparison(), new FileComparer(), new Sources(before, after)];
  comparison.addFindings([...findings, ...bearingOnDiff(after.findings)]);
  const inSiteModules = sources.changedAmong([...before.siteFiles(), ...after.siteFiles()]);
  for (const minion of fleet.minions) {
    const subject = subjectFor(minion);
    const [old, now] = [sideOf(await olds.inspect(subject), before), sideOf(await news.inspect(subject), after)];
    const changes = [
      ...compareStates(old, now),
      ...(await files.compare(old, now)),
      ...sources.changedAmong([...old.unread, ...now.unread]),
      ...inSiteModules,
    ];
    comparison.addChanges(changes, subject);
    comparison.addFindings(sided(bearingOnDiff(old.findings), bearingOnDiff(now.findings)), subject);
  }
  return comparison.report(fleet.findings);
}

function sideOf(inspection: Inspection, tree: Tree) {
  const { draft, isWhole, findings } = inspection;
  return {
    ...inspection,
    states: draft.states.map((state) =>
      asWritten(withPlainCalls(state), tree.locate(state.place, 'states', state.saltenv)),
    ),
    covers: (sls: string) => isWhole || draft.includes.has(sls),
    unread: findings.flatMap(({ unread = [] }) => unread),
  };
}

/** The compiler numbers delayed calls, and one more would renumber the others. */
function withPlainCalls(state: DeclaredState): DeclaredState {
  if (!state.args.has(DELAYED_ARGUMENT)) return state;
  const calls = delayedCallsOf(state).map((call) => (call ? dict({ [call.kind]: call.name }) : null));
  return { ...state, args: new Map(state.args).set(DELAYED_ARGUMENT, calls) };
}

/** What both trees have is said once. */
function sided(olds: readonly Finding[], news: readonly Finding[]): Finding[] {
  const keyOf = ({ level, message, place }: Finding): string => [level, message, place?.file].join('\0');
  const [oldKeys, newKeys] = [new Set(olds.map(keyOf)), new Set(news.map(keyOf))];
  return [
    ...olds.filter((each) => !newKeys.has(keyOf(each))).map((each): Finding => ({ ...each, side: 'old' })),
    ...news.map((each): Finding => (oldKeys.has(keyOf(each)) ? each : { ...each, side: 'new' })),
  ];
}

/** Finds out whether what could not be rendered has been edited, so that such an edit never passes for no difference. */
class Sources {
  readonly #isChanged = new Map<string, boolean>();

  constructor(
    private readonly before: Tree,
    private readonly after: Tree,
  ) {}

  /** A file may hold secrets that only rendering it would have marked, so none of its lines is shown. */
  changedAmong(files: readonly string[]): Change[] {
    return [...new Set(files)].flatMap((name) => {
      const textIn = ({ top }: Tree) => textIfAny(resolve(top, name));
      const isChanged = this.#isChanged.get(name) ?? textIn(this.before) !== textIn(this.after);
      this.#isChanged.set(name, isChanged);
      return isChanged ? { kind: 'source', verb: 'changed', name, diff: '' } : [];
    });
  }
}
