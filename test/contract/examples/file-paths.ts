import { watched, type Example } from '../example';

const tree = { prepare: 'mkdir -p d/e old && echo x > d/e/f && ln -s e d/l && echo y > f && touch old/g' };
const fails = { outcome: 'fails without changes' } as const;
const holds = { outcome: 'succeeds without changes' } as const;

export const examples: Example[] = [
  { state: 'file.symlink {name: @OUT@/a/l, target: none, makedirs: true, mode: 700}' },
  { state: 'file.symlink {name: @OUT@/d/l, target: ../f}', ...tree },
  { state: 'file.symlink {name: @OUT@/old, target: d, force: true}', ...tree },
  { state: 'file.symlink {name: @OUT@/old, target: d, backupname: older}', ...tree },
  { state: 'file.symlink {name: @OUT@/d/l, target: e, user: nobody}', ...tree, needsRoot: true },
  { state: 'file.symlink {name: @OUT@/f, target: d}', ...tree, ...fails },
  { state: 'file.symlink {name: @OUT@/d, target: d/e, force: true}', ...tree, ...fails },
  { state: 'file.hardlink {name: @OUT@/l, target: @OUT@/watched}', ...watched },
  { state: 'file.hardlink {name: @OUT@/f, target: @OUT@/d/e/f, force: true}', ...tree },
  { state: 'file.hardlink {name: @OUT@/f, target: @OUT@/d/e/f}', ...tree, ...fails },
  { state: 'file.copy {name: @OUT@/a/g, source: @OUT@/f, mode: 600, makedirs: true}', ...tree },
  { state: 'file.copy {name: @OUT@/old, source: @OUT@/d, force: true}', ...tree },
  { state: 'file.copy {name: @OUT@/old, source: @OUT@/f, subdir: true, preserve: true}', ...tree },
  { state: 'file.copy {name: @OUT@/g, source: @OUT@/watched}', ...watched },
  { state: 'file.copy {name: @OUT@/d, source: @OUT@/d/l/f, force: true}', ...tree, ...fails },
  { state: 'file.rename {name: @OUT@/old, source: @OUT@/d, force: true}', ...tree },
  { state: 'file.rename {name: @OUT@/g, source: @OUT@/f, force: true}', prepare: 'touch f && ln f g' },
  { state: 'file.rename {name: @OUT@/d/e, source: @OUT@/d/l, force: true}', ...tree, ...fails },
  { state: 'file.touch {name: @OUT@/a/f, makedirs: true}' },
  { state: 'file.touch {name: @OUT@/f, mtime: 1}', ...tree },
  { state: 'file.tidied {name: @OUT@, matches: [f, e], rmdirs: true}', ...tree },
  { state: 'file.exists {name: @OUT@/d}', after: ['file.directory {name: @OUT@/d}'], ...holds },
  { state: 'file.exists {name: @OUT@/d}', ...fails },
  { state: 'file.missing {name: @OUT@/d}', ...holds },
  { state: 'file.missing {name: @OUT@/d}', ...tree, ...fails },
];
