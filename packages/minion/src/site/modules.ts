import { BrineError, describeError, overrideOf, wildcardOf } from '@brine/core';
import { anything, defineState, otherNamed, pureFunctions, Registry, rest } from '@brine/functions';
import type { DeclaredStateFunction } from '@brine/functions';
import { defineMinionQuery, type Toolbox } from '../context';
import type { SiteSource } from '../upstream/upstream';
import { siteFilesIn, type SiteFile } from './files';
import type { SiteKit } from './interface';
import { VOCABULARY } from './kit';
import { SiteScript } from './script';
import { siteFunction, type MinionFunction } from './site-function';
import { siteState } from './site-state';

interface Named {
  readonly name: string;
  readonly aliases?: readonly string[] | undefined;
}

type Definers = Pick<SiteKit, 'defineHost' | 'defineQuery' | 'defineState'>;

/** What differs between `_modules/` and `_states/`. */
interface Kind<Entry extends Named> {
  readonly builtIns: Registry<Entry>;
  /** `keep` takes each declaration that is made. */
  readonly definers: (script: SiteScript, keep: (entry: Entry) => Entry) => Definers;
  /** A declaration that only says why its file cannot be used. */
  readonly standIn: (name: string, fault: string) => Entry;
}

/** The built-in toolbox with a site's own modules over it. A file that cannot be used fails only its own module. */
export async function withSiteModules<Tools extends Pick<Toolbox, 'functions' | 'states'>>(
  builtIn: Tools,
  source: SiteSource,
  cacheDir: string,
): Promise<Tools & Pick<Toolbox, 'siteFaults'>> {
  const siteFaults: string[] = [];
  const load = async <Entry extends Named>(files: SiteFile[], kind: Kind<Entry>): Promise<Entry[]> => {
    const loading = files.map((file) =>
      declarationsIn(file, kind).catch((error: unknown) => {
        siteFaults.push(describeError(error));
        return standInsFor(file, kind, describeError(error));
      }),
    );
    return (await Promise.all(loading)).flat();
  };
  const functions = await load(siteFilesIn('_modules', source, cacheDir), functionKind(builtIn.functions));
  const states = await load(siteFilesIn('_states', source, cacheDir), stateKind(builtIn.states));
  return {
    ...builtIn,
    functions: builtIn.functions.with(markingOverrides(functions)),
    states: builtIn.states.with(states),
    siteFaults: siteFaults.sort(),
  };
}

async function declarationsIn<Entry extends Named>(file: SiteFile, kind: Kind<Entry>): Promise<Entry[]> {
  const made = new Map<unknown, Entry>();
  const keep = (entry: Entry): Entry => {
    const stray = namesOf(entry).find((name) => !/^[^.]+\.\w+$/.test(name) || !name.startsWith(`${file.name}.`));
    if (stray !== undefined) throw new BrineError(`a name in this file must be like ${file.name}.NAME, not '${stray}'`);
    made.set(entry, entry);
    return entry;
  };
  const script = await SiteScript.of(file);
  const given = await script.start({ ...VOCABULARY, ...kind.definers(script, keep) });
  const entries = [given].flat().map((each) => made.get(each));
  if (entries.every((entry) => entry !== undefined)) return entries;
  throw new BrineError(`${file.path}: its default export must return a list of declarations`);
}

/** Brine's own functions do not quietly take the place of overrides that failed to load. Python never had that place. */
function standInsFor<Entry extends Named>(file: SiteFile, { builtIns, standIn }: Kind<Entry>, fault: string): Entry[] {
  const wildcard = wildcardOf(`${file.name}.`);
  const hidden = file.kind === 'python' ? [] : builtIns.names().filter((name) => wildcardOf(name) === wildcard);
  return [wildcard, ...hidden].map((name) => standIn(name, fault));
}

function markingOverrides(functions: MinionFunction[]): MinionFunction[] {
  const pure = new Registry(pureFunctions);
  return functions.map((declared) => {
    const marks = namesOf(declared).filter((name) => pure.find(name));
    return { ...declared, aliases: [...(declared.aliases ?? []), ...marks.map(overrideOf)] };
  });
}

function namesOf({ name, aliases = [] }: Named): string[] {
  return [name, ...aliases];
}

function functionKind(builtIns: Registry<MinionFunction>): Kind<MinionFunction> {
  return {
    builtIns,
    definers: (script, keep) => ({
      defineHost: (written) => keep(siteFunction(written, false, script, builtIns)),
      defineQuery: (written) => keep(siteFunction(written, true, script, builtIns)),
      defineState: failing('a state belongs in _states/'),
    }),
    standIn: (name, fault) =>
      defineMinionQuery({
        ...{ name, summary: fault, run: failing(fault) },
        parameters: { args: rest(anything, 'Not used.'), kwargs: otherNamed('Not used.') },
      }),
  };
}

function stateKind(builtIns: Registry<DeclaredStateFunction>): Kind<DeclaredStateFunction> {
  const misplaced = failing('an execution function belongs in _modules/');
  return {
    builtIns,
    definers: (script, keep) => ({
      defineHost: misplaced,
      defineQuery: misplaced,
      defineState: (written) => keep(siteState(written, script, builtIns)),
    }),
    standIn: (name, fault) =>
      defineState({
        ...{ name, summary: fault, plan: failing(fault), react: failing(fault) },
        parameters: { kwargs: otherNamed('Not used.') },
      }),
  };
}

function failing(message: string): () => never {
  return () => {
    throw new BrineError(message);
  };
}
