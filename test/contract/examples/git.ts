import type { Example } from '../example';

const commit = (text: string): string =>
  `echo ${text} > origin/version && git -C origin add . && git -C origin -c user.name=Dev -c user.email=dev@example.com commit -qm ${text}`;
const origin = `git init -qb main origin && ${commit('one')} && git -C origin tag v1`;
const behind = `${origin} && git clone -q "$PWD/origin" app && ${commit('two')} && git -C origin tag v2`;
const rewritten = `${behind} && git -C origin checkout -q --orphan other && ${commit('anew')} && git -C origin branch -M main`;
const of = (fun: string, more = ''): string => `git.${fun} {name: @OUT@/origin, target: @OUT@/app, ${more}}`;
const fails = 'fails without changes';

export const examples: Example[] = [
  { state: of('latest', 'rev: v1, branch: live'), prepare: origin },
  { state: of('latest'), prepare: behind },
  { state: of('latest', 'rev: main, branch: live'), prepare: behind },
  { state: of('latest', 'update_head: False'), prepare: behind },
  { state: of('latest', 'force_fetch: True, force_reset: True'), prepare: rewritten },
  { state: of('latest', 'force_clone: True'), prepare: `${origin} && mkdir app && touch app/old` },
  { state: of('latest', 'mirror: True'), prepare: origin },
  { state: of('latest', 'force_fetch: True'), prepare: rewritten, outcome: fails },
  { state: of('latest', 'force_reset: True'), prepare: rewritten, outcome: fails },
  { state: of('latest'), prepare: `${behind} && echo mine > app/version`, outcome: fails },
  { state: of('latest', 'rev: nowhere'), prepare: origin, outcome: fails },
  { state: of('latest', 'rev: abcdef12'), prepare: behind, outcome: fails },
  { state: of('cloned', 'branch: main'), prepare: origin },
  { state: of('cloned', 'branch: v1'), prepare: origin },
  { state: of('cloned'), prepare: behind, outcome: 'succeeds without changes' },
  { state: of('detached', 'rev: v1'), prepare: origin },
  { state: of('detached', 'rev: v2'), prepare: behind },
  { state: 'git.present {name: @OUT@/new, shared: 660}' },
  { state: 'git.present {name: @OUT@/new}', prepare: 'mkdir new && touch new/old', outcome: fails },
  { state: 'git.config_set {name: user.Name, value: Dev, repo: @OUT@/new}', after: ['git.present {name: @OUT@/new}'] },
  {
    state: 'git.config_set {name: user.name, value: Dev, global: True, user: root}',
    system: { programs: ['git'], scratchFiles: /^\/var\/log/ },
  },
  { state: "git.config_unset {name: 'remote\\..*', repo: @OUT@/app}", prepare: behind },
];
