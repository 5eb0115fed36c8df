import type { Example } from '../example';

const pack =
  'mkdir -p tool/bin && echo 1 > tool/bin/run && ln -s bin/run tool/go && tar czf tool.tgz tool && tar cf flat.tar tool tool.tgz';
const tool = (more = ''): string => `archive.extracted {name: @OUT@/opt, source: @OUT@/tool.tgz, ${more}}`;
const fails = 'fails without changes';

export const examples: Example[] = [
  { state: tool(), prepare: pack },
  { state: tool('options: --strip-components=1, enforce_toplevel: False, trim_output: 1'), prepare: pack },
  { state: tool('clean: True'), prepare: `${pack} && mkdir -p opt/tool && touch opt/tool/old` },
  { state: tool('force: True'), prepare: `${pack} && mkdir -p opt/tool && touch opt/tool/bin` },
  { state: tool('user: nobody'), prepare: `${pack} && mkdir opt && tar xf tool.tgz -C opt`, needsRoot: true },
  { state: tool('if_missing: @OUT@/tool'), prepare: pack, outcome: 'succeeds without changes' },
  { state: tool(), prepare: `${pack} && mkdir -p opt/tool && touch opt/tool/bin`, outcome: fails },
  { state: tool(`source_hash: ${'a'.repeat(64)}`), prepare: pack, outcome: fails },
  { state: tool('user: no-such-user'), prepare: pack, outcome: fails },
  { state: tool(), prepare: 'echo not an archive > tool.tgz', outcome: fails },
  { state: 'archive.extracted {name: @OUT@/opt, source: @OUT@/flat.tar}', prepare: pack, outcome: fails },
  {
    state: 'archive.extracted {name: @OUT@/opt, source: @OUT@/copy.tgz}',
    after: ['file.managed {name: @OUT@/copy.tgz, source: @OUT@/tool.tgz}'],
    prepare: pack,
  },
];
