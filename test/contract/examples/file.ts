import { watched, type Example } from '../example';

export const examples: Example[] = [
  { state: 'file.absent {name: @OUT@/f}', prepare: 'touch f' },
  { state: 'file.absent {name: @OUT@/d}', prepare: 'mkdir -p d/e && touch d/e/f' },
  {
    state: 'file.accumulated {name: ports, filename: @OUT@/f, text: [a, b]}',
    outcome: 'succeeds without changes',
  },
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
  { state: 'file.managed {name: /etc/hosts, contents: new, group: adm}', system: { programs: [] } },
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
