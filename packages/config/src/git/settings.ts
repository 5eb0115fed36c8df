import { isDict, str, type Dict } from '@brine/core';
import { gitPillarEntries, PARAMETERS, type GitUse } from './names';
import { isRef, itemsOf, Parameters, type GitFault, type Written } from './parameters';
import { readRepository, type GitRepository } from './repository';

const REF_TYPES = ['branch', 'tag', 'sha'] as const;
const DEFAULT_TIMEOUT_SECONDS = 30;

export type RefType = (typeof REF_TYPES)[number];

/** Which folder of a commit is served, and where. Each is empty or ends in a slash. */
export interface Placement {
  readonly root: string;
  readonly mountpoint: string;
}

interface Remote extends Placement {
  readonly repository: GitRepository;
  readonly name: string | undefined;
  /** The ref that stands for the environment `base`. */
  readonly base: string;
  /** The ref to serve where the one that is wanted does not exist. */
  readonly fallback: string | undefined;
  /** The ref to serve in every environment. */
  readonly allSaltenvs: string | undefined;
}

export interface GitfsRemote extends Remote {
  /** The environments that have a ref or a placement of their own. */
  readonly saltenvs: ReadonlyMap<string, Placement & { readonly ref: string | undefined }>;
  /** Whether each branch and tag is an environment of its name. */
  readonly mapsRefs: boolean;
  readonly refTypes: readonly RefType[];
  readonly whitelist: readonly string[];
  readonly blacklist: readonly string[];
}

export interface PillarRemote extends Remote {
  /** A branch, a tag or `__env__`. */
  readonly branch: string;
  readonly env: string | undefined;
}

export interface GitSettings {
  /** The file server's backends. The first that has a file serves it. */
  readonly backends: readonly ('roots' | 'gitfs')[];
  readonly gitfs: readonly GitfsRemote[];
  /** The remotes of each `git` in `ext_pillar`. */
  readonly pillars: readonly (readonly PillarRemote[])[];
  readonly pillarIncludes: boolean;
  readonly firesEvents: boolean;
  /** How long a fetch may show no sign of life. */
  readonly timeoutSeconds: number;
}

/** Undefined where no remote is in use. What is wrong is added to `faults`. */
export function readGitSettings(values: Dict, faults: GitFault[] = []): GitSettings | undefined {
  const entries = gitPillarEntries(values);
  if (entries.length === 0 && !values.has('fileserver_backend')) return undefined;
  const general = Parameters.of(values, '', faults);
  const backends = readBackends(general);
  const listed = backends.includes('gitfs') ? general.written('gitfs_remotes') : undefined;
  const [ofGitfs, ofPillar] = [Parameters.of(values, 'gitfs_', faults), Parameters.of(values, 'git_pillar_', faults)];
  const gitfs = (listed ? remotesIn(listed, 'gitfs', ofGitfs) : []).map((entry) => readGitfsRemote(entry, ofGitfs));
  if (gitfs.length === 0 && !backends.includes('roots')) general.refuse('fileserver_backend', 'it would serve no file');
  const pillars = entries.map(({ index, remotes }) =>
    remotesIn({ value: remotes, path: ['ext_pillar', index, 'git'] }, 'git_pillar', ofPillar).map(readPillarRemote),
  );
  if (gitfs.length + pillars.length === 0) return undefined;
  return {
    ...{ backends, gitfs, pillars },
    pillarIncludes: ofPillar.flag('includes', true),
    firesEvents: general.flag('fileserver_events', false),
    timeoutSeconds: general.seconds('git_fetch_timeout') ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

export function readBackends(general: Parameters): GitSettings['backends'] {
  const names = general.list('fileserver_backend') ?? [];
  return (names.length > 0 ? names : ['roots']).flatMap((name) => {
    if (name === 'roots') return [name];
    if (name === 'gitfs' || name === 'git') return ['gitfs' as const];
    general.refuse('fileserver_backend', `Brine has the backends roots and gitfs, and not ${name}`);
    return [];
  });
}

interface Entry extends Written {
  /** The address, and for pillar the branch before it. */
  readonly id: string;
  readonly parameters: Parameters;
}

function remotesIn(list: Written, use: GitUse, global: Parameters): Entry[] {
  const known = `${PARAMETERS[use].global} ${PARAMETERS[use].own}`.split(' ');
  return itemsOf(list).flatMap(({ value, path }) => {
    const [only, ...more] = isDict(value) ? value : [[value, null] as const];
    if (typeof only?.[0] !== 'string' || more.length > 0) {
      global.refuse({ value, path }, 'expected an address, with any parameters in a list under it');
      return [];
    }
    const [id, own] = only;
    return [
      { value, path, id: str(id).trim(), parameters: global.overriddenBy({ value: own, path: [...path, id] }, known) },
    ];
  });
}

function readRemote(address: string, entry: Entry): Remote {
  const { parameters } = entry;
  return {
    repository: readRepository(address, entry, parameters),
    name: parameters.text('name'),
    base: parameters.ref('base') ?? 'master',
    fallback: parameters.ref('fallback'),
    allSaltenvs: parameters.ref('all_saltenvs'),
    ...placementIn(parameters),
  };
}

function placementIn(parameters: Parameters): Placement {
  return { root: parameters.folder('root'), mountpoint: parameters.folder('mountpoint') };
}

function readGitfsRemote(entry: Entry, global: Parameters): GitfsRemote {
  const { parameters } = entry;
  const remote = readRemote(entry.id, entry);
  const layers = new Map<string, Parameters>();
  let ownBase: string | undefined;
  // A remote's own `saltenv` goes over `gitfs_saltenv`, which goes over the remote's other parameters.
  for (const written of [global.written('saltenv'), parameters.written('saltenv')]) {
    for (const [saltenv, list] of written ? parameters.pairsIn(written) : []) {
      const layer = (layers.get(saltenv) ?? parameters).overriddenBy(list, ['ref', 'root', 'mountpoint']);
      layers.set(saltenv, layer);
      if (saltenv === 'base' && layer.written('ref')?.path[0] === 'gitfs_remotes') ownBase = layer.ref('ref');
    }
  }
  const types = parameters.list('ref_types')?.map((type) => type.toLowerCase()) ?? REF_TYPES;
  const refTypes = types.flatMap((type) => REF_TYPES.filter((known) => known === type));
  if (refTypes.length < types.length) parameters.refuse('ref_types', `expected some of ${REF_TYPES.join(', ')}`);
  return {
    ...remote,
    base: ownBase ?? remote.base,
    saltenvs: new Map(Array.from(layers, ([name, layer]) => [name, { ref: layer.ref('ref'), ...placementIn(layer) }])),
    mapsRefs: !parameters.flag('disable_saltenv_mapping', false),
    refTypes,
    whitelist: parameters.list('saltenv_whitelist') ?? [],
    blacklist: parameters.list('saltenv_blacklist') ?? [],
  };
}

function readPillarRemote(entry: Entry): PillarRemote {
  const { id, parameters } = entry;
  const [, written, address = id] = /^([^\s:]+)\s+(.*)$/s.exec(id) ?? [];
  const branch = written ?? parameters.ref('branch') ?? 'master';
  if (written !== undefined && !isRef(written)) parameters.refuse(entry, 'expected a branch or tag before the address');
  if (branch !== '__env__' && parameters.written('base')?.path[0] === 'ext_pillar') {
    parameters.refuse('base', 'only a remote whose branch is __env__ can have its own');
  }
  return { ...readRemote(address, entry), branch, env: parameters.text('env') };
}
