import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DEFAULT_CONFIG_DIR, loadMasterConfig, loadMinionConfig, type MasterSettings } from '@brine/config';
import { BrineError, dict, type Dict, type PillarRequest } from '@brine/core';
import type { Finding } from '../findings';
import { Answers } from './answers';
import { readFleet, type Fleet } from './minions';

type Roots = MasterSettings['file_roots'];

/** What the operator tells a review, beside which trees to read. */
export interface SiteOptions extends Pick<PillarRequest, 'saltenv' | 'pillarenv'> {
  readonly minions: string;
  readonly answers?: string | undefined;
  /** Folders within a tree, each as `DIR` or `ENVIRONMENT=DIR`. */
  readonly fileRoot?: readonly string[] | undefined;
  readonly pillarRoot?: readonly string[] | undefined;
  /** The master's config folder. */
  readonly configDir?: string | undefined;
  /** A config folder whose settings every minion is taken to have. */
  readonly minionConfigDir?: string | undefined;
  readonly decrypt?: boolean | undefined;
  /** An empty folder, which the caller removes afterwards. */
  readonly scratch: string;
  readonly transformProgram: string;
}

/** All that is the same whichever tree is read. */
export interface Site {
  readonly options: SiteOptions;
  readonly settings: MasterSettings;
  readonly masterOpts: Dict;
  readonly minionOpts: Dict;
  readonly fleet: Fleet;
  readonly answers: Answers;
  /** The settings that would keep the master from starting. */
  readonly findings: readonly Finding[];
}

/** No config is read unless it is named, so that a review comes out the same on any machine. */
export function readSite(options: SiteOptions): Site {
  const { configDir, minionConfigDir, scratch } = options;
  if (options.decrypt && configDir === undefined)
    throw new BrineError("--decrypt needs -c, to name the master's config folder and so its keys");
  const { settings, opts, report } = loadMasterConfig(configDir ?? scratch);
  const minion = loadMinionConfig(minionConfigDir ?? scratch, dict({ id: 'any' }));
  return {
    ...{ options, settings, fleet: readFleet(options.minions) },
    masterOpts: configDir === undefined ? asInstalled(opts, 'master') : opts,
    minionOpts: asInstalled(minion.opts, 'minion'),
    answers: options.answers === undefined ? new Answers() : Answers.read(options.answers, settings.nodegroups),
    findings: report.fatal.map((message) => ({ level: 'fault', message, leavesGap: true })),
  };
}

function asInstalled(opts: Dict, role: string): Dict {
  const own = dict({ config_dir: DEFAULT_CONFIG_DIR, conf_file: join(DEFAULT_CONFIG_DIR, role), user: 'root' });
  return new Map([...opts, ...own]);
}

/** The roots of the tree in `folder`. With no folder they are the master's own, if its config is given. */
export function rootsIn(folder: string | undefined, label: string, { options, settings }: Site) {
  const isMastersOwn = folder === undefined && options.configDir !== undefined;
  const top = resolve(folder ?? '.');
  if (!isFolder(top)) throw new BrineError(`there is no folder ${label}`);
  const chosen = (named: readonly string[] | undefined, own: Roots, usual: string): Roots => {
    if (named) return namedRoots(named, top, label);
    return isMastersOwn ? own : new Map([['base', [join(top, usual)]]]);
  };
  if (!options.fileRoot && !isMastersOwn && !isFolder(join(top, 'salt')))
    throw new BrineError(
      `${label} holds no folder salt/; if the states are elsewhere in it, say where with --file-root`,
    );
  return {
    top,
    isMastersOwn,
    file_roots: chosen(options.fileRoot, settings.file_roots, 'salt'),
    pillar_roots: chosen(options.pillarRoot, settings.pillar_roots, 'pillar'),
  };
}

function namedRoots(named: readonly string[], top: string, label: string): Roots {
  const roots: Roots = new Map();
  for (const written of named) {
    const [, saltenv = 'base', path = written] = /^([\w.-]+)=(.+)$/.exec(written) ?? [];
    if (!isFolder(resolve(top, path))) throw new BrineError(`${label} holds no folder ${path}`);
    roots.set(saltenv, [...(roots.get(saltenv) ?? []), resolve(top, path)]);
  }
  return roots;
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
