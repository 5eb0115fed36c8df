import type { Example } from '../example';

const file = { prepare: String.raw`printf 'top = 1\n[server]\nport = 80\nhost =\n' > app.ini` };

export const examples: Example[] = [
  {
    state: 'ini.options_present {name: @OUT@/app.ini, sections: {server: {port: 81}, cache: {size: 2}}, strict: True}',
    ...file,
  },
  {
    state: 'ini.options_present {name: @OUT@/etc/app.ini, sections: {a: {b: c}}}',
    after: ['file.directory {name: @OUT@/etc}'],
  },
  { state: 'ini.options_present {name: @OUT@/etc/app.ini, sections: {a: {b: c}}}', outcome: 'fails without changes' },
  { state: 'ini.options_absent {name: @OUT@/app.ini, sections: {server: [host], top: null}}', ...file },
  {
    state: 'ini.options_absent {name: @OUT@/app.ini, sections: {server: [host]}}',
    outcome: 'succeeds without changes',
  },
  { state: 'ini.sections_present {name: @OUT@/app.ini, sections: [server, cache]}', ...file },
  { state: 'ini.sections_absent {name: @OUT@/app.ini, sections: [server, cache]}', ...file },
];
