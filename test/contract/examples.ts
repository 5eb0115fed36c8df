/**
 * One situation in which a state is held to the dry-run contract. `@OUT@` stands for an empty work folder.
 * Every state needs at least one.
 */
export interface Example {
  /** The state, as its function and a YAML mapping of its arguments. */
  readonly state: string;
  /** What the first real run does. By default it succeeds with changes. */
  readonly outcome?: 'succeeds without changes' | 'fails with changes' | 'fails without changes';
  /** States that come first in the same run, with the IDs s0, s1 and so on. They must succeed. */
  readonly after?: readonly string[];
  /** The files behind `salt://`. */
  readonly served?: Readonly<Record<string, string>>;
  /** A shell command that prepares the work folder. */
  readonly prepare?: string;
  readonly needsRoot?: boolean;
}

const watched = { after: ['file.managed {name: @OUT@/watched}'] };
const script = { served: { 'job.sh': '#!/bin/sh\ntouch "$1"\n' } };

const cmd: Example[] = [
  { state: 'cmd.run {name: touch @OUT@/ran}' },
  { state: 'cmd.run {name: touch ran, cwd: @OUT@/work}', after: ['file.directory {name: @OUT@/work}'] },
  { state: 'cmd.run {name: touch ran, cwd: @OUT@/nowhere}', outcome: 'fails without changes' },
  { state: 'cmd.run {name: exit 3}', outcome: 'fails with changes' },
  { state: 'cmd.wait {name: touch @OUT@/ran}', outcome: 'succeeds without changes' },
  { state: 'cmd.wait {name: touch @OUT@/ran, watch: [s0]}', ...watched },
  { state: 'cmd.script {name: salt://job.sh ran, cwd: @OUT@}', ...script },
  { state: 'cmd.script {name: salt://nowhere.sh}', outcome: 'fails without changes' },
  { state: 'cmd.wait_script {name: salt://job.sh ran, cwd: @OUT@, watch: [s0]}', ...script, ...watched },
];

const file: Example[] = [
  { state: 'file.absent {name: @OUT@/f}', prepare: 'touch f' },
  { state: 'file.absent {name: @OUT@/d}', prepare: 'mkdir -p d/e && touch d/e/f' },
  { state: 'file.directory {name: @OUT@/a/b, makedirs: true, mode: 750}' },
  { state: 'file.directory {name: @OUT@/a/b}', outcome: 'fails without changes' },
  { state: 'file.directory {name: @OUT@/f, force: true}', prepare: 'touch f' },
  { state: 'file.directory {name: @OUT@/f, backupname: @OUT@/f.old}', prepare: 'touch f' },
  {
    state: 'file.directory {name: @OUT@/d, mode: 700, file_mode: 600, recurse: [mode]}',
    prepare: 'mkdir -p d/e && touch d/e/f && ln -s e d/l',
  },
  {
    state: 'file.directory {name: @OUT@/d, user: 4242, recurse: [user]}',
    prepare: 'mkdir d && ln -s none d/l',
    needsRoot: true,
  },
  {
    state: 'file.directory {name: @OUT@/d, clean: true, require: [s0]}',
    after: ['file.managed {name: @OUT@/d/e/kept}'],
    prepare: 'mkdir -p d/e d/old && touch d/e/stray d/old/f',
  },
  { state: 'file.managed {name: @OUT@/f, contents: new, mode: 600}' },
  { state: 'file.managed {name: @OUT@/f, contents: new}', prepare: 'echo old > f' },
  { state: 'file.managed {name: @OUT@/f, mode: 400}', prepare: 'echo old > f' },
  {
    state: 'file.managed {name: @OUT@/f, user: nobody, mode: 4755}',
    prepare: 'touch f && chmod 4755 f',
    needsRoot: true,
  },
  { state: 'file.managed {name: @OUT@/a/b/f, source: salt://f, makedirs: true}', served: { f: 'new\n' } },
  { state: 'file.managed {name: @OUT@/f, source: salt://f, template: jinja}', served: { f: '{{ grains.id }}\n' } },
  { state: 'file.managed {name: @OUT@/l, contents: new}', prepare: 'ln -s f l' },
  { state: 'file.managed {name: @OUT@/l, contents: new, follow_symlinks: false}', prepare: 'touch f && ln -s f l' },
  { state: 'file.managed {name: @OUT@/f, contents: new, check_cmd: touch @OUT@/checked}' },
  { state: 'file.managed {name: @OUT@/d/f, contents: new}', after: ['file.directory {name: @OUT@/d}'] },
  { state: 'file.managed {name: @OUT@/copy, source: @OUT@/watched}', ...watched },
  { state: 'file.managed {name: @OUT@/d/f, contents: new}', outcome: 'fails without changes' },
  { state: 'file.managed {name: @OUT@/f, user: no-such-account}', outcome: 'fails without changes' },
];

const modules: Example[] = [
  { state: 'module.run {name: cmd.run, cmd: touch @OUT@/ran}' },
  { state: 'module.run {cmd.run: [touch ran, {cwd: @OUT@}]}' },
  { state: 'module.run {name: no.such_function}', outcome: 'fails without changes' },
  { state: 'module.wait {name: cmd.run, cmd: touch @OUT@/ran, watch: [s0]}', ...watched },
];

const tests: Example[] = [
  { state: 'test.check_pillar {present: nothing}', outcome: 'fails without changes' },
  { state: 'test.configurable_test_state {result: false}', outcome: 'fails with changes' },
  { state: 'test.fail_with_changes', outcome: 'fails with changes' },
  { state: 'test.fail_without_changes', outcome: 'fails without changes' },
  { state: 'test.nop', outcome: 'succeeds without changes' },
  { state: 'test.nop {watch: [s0]}', ...watched },
  { state: 'test.show_notification {text: hello}', outcome: 'succeeds without changes' },
  { state: 'test.succeed_with_changes' },
  { state: 'test.succeed_without_changes', outcome: 'succeeds without changes' },
];

export const EXAMPLES: readonly Example[] = [...cmd, ...file, ...modules, ...tests];
