import { isDict, isList, type Dict, type Value } from '@brine/core';

const OF_BOTH =
  'base fallback root refspecs ssl_verify update_interval user password insecure_auth privkey pubkey passphrase';

/** For each use of git, the parameters that a setting gives to every remote, and those that only a remote can have. */
export const PARAMETERS = {
  gitfs: {
    global: `${OF_BOTH} mountpoint saltenv saltenv_whitelist saltenv_blacklist disable_saltenv_mapping ref_types`,
    own: 'name all_saltenvs',
  },
  git_pillar: { global: `${OF_BOTH} env`, own: 'name all_saltenvs mountpoint' },
};

export type GitUse = keyof typeof PARAMETERS;

export function gitSettingNames(): string[] {
  const others = 'fileserver_backend fileserver_events gitfs_remotes git_pillar_branch git_pillar_includes';
  return [
    ...`${others} git_fetch_timeout`.split(' '),
    ...Object.entries(PARAMETERS).flatMap(([use, { global }]) => global.split(' ').map((name) => `${use}_${name}`)),
  ];
}

/** Each `- git:` of `ext_pillar`, with its place in that list. */
export function gitPillarEntries(values: Dict): { index: number; remotes: Value }[] {
  const entries = values.get('ext_pillar');
  return (isList(entries) ? entries : []).flatMap((entry, index) =>
    isDict(entry) && entry.has('git') ? [{ index, remotes: entry.get('git') ?? null }] : [],
  );
}
