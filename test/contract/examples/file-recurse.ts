import type { Example } from '../example';

const served = { 'site/index.html': 'home {{ 1 + 1 }}\n', 'site/css/main.css': 'body {}\n' };
const site = (more = ''): string => `file.recurse {name: @OUT@/site, source: salt://site, ${more}}`;

export const examples: Example[] = [
  { state: site('dir_mode: 750, file_mode: 640, template: jinja'), served },
  { state: site('clean: True'), served, prepare: 'mkdir -p site/old site/index.html/x && touch site/old/a site/css' },
  { state: site('keep_symlinks: True'), served, prepare: 'ln -s css ../salt/site/styles' },
  { state: site('user: nobody, file_mode: keep'), served, needsRoot: true },
  { state: site(), served, prepare: 'mkdir site && touch site/css', outcome: 'fails without changes' },
  {
    state: site('template: jinja'),
    served: { ...served, 'site/z': '{{ nothing }}' },
    outcome: 'fails without changes',
  },
  { state: site('user: no-such-user'), served, outcome: 'fails without changes' },
  { state: site('clean: True'), outcome: 'fails without changes' },
];
