import type { Example } from '../example';

const served = { 'tool.bin': 'payload' };

export const examples: Example[] = [
  { state: 'file.cached {name: salt://tool.bin}', served },
  {
    state: `file.cached {name: salt://tool.bin, source_hash: md5=${'a'.repeat(32)}}`,
    served,
    outcome: 'fails without changes',
  },
  { state: 'file.cached {name: @OUT@/made}', prepare: 'touch made', outcome: 'succeeds without changes' },
  { state: 'file.not_cached {name: salt://tool.bin}', served, outcome: 'succeeds without changes' },
  {
    state: 'file.not_cached {name: salt://tool.bin}',
    prepare: 'mkdir -p ../cache/brine-cached/base && touch ../cache/brine-cached/base/tool.bin',
  },
];
