import { hostname } from 'node:os';
import { dict, str, type Dict } from '@brine/core';
import { checkSettings } from './check-settings';
import type { LoadedConfig } from './daemon-settings';
import { readGitSettings } from './git/settings';
import { mastersOf } from './master-address';
import { minionShape, type MinionSettings } from './minion';

/** The id under which an orchestration compiles and reports. The default is Salt's. */
export function masterId(masterOpts: Dict): string {
  return str(masterOpts.get('id') ?? `${hostname()}_master`);
}

/** The masterless minion that runs an orchestration, from the `opts` of the master that starts it. */
export function masterAsMinion(masterOpts: Dict): LoadedConfig<MinionSettings> {
  const [id, dir] = [masterId(masterOpts), str(masterOpts.get('config_dir') ?? null)];
  const opts = new Map([...masterOpts, ...dict({ id, __cli: 'salt-run' })]);
  // The master has already put its paths under `root_dir`.
  const checked = checkSettings({ role: 'master', dir, values: opts, files: [], warnings: [] }, minionShape());
  const settings = {
    ...checked,
    ...{ id, uncachedId: undefined, config_dir: dir, masters: mastersOf(checked, true) },
    hasMaster: false,
    schedule: [],
    git: readGitSettings(opts),
    grains: checked.grains ?? dict(),
    log_level_logfile: checked.log_level,
  };
  return { settings, opts, report: { warnings: [], fatal: [] } };
}
