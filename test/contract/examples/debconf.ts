import type { Example } from '../example';

const system = { programs: ['debconf-set-selections'] };

export const examples: Example[] = [
  {
    state:
      'debconf.set {name: app, data: {app/on: {type: boolean, value: True}, app/key: {type: password, value: "a\\\\nb #c"}, app/none: {type: string, value: ""}}}',
    system,
  },
  {
    state: 'debconf.set {name: app, data: {app/a: {type: string, value: "a\\napp app/b string b"}}}',
    outcome: 'fails without changes',
    system,
  },
  {
    state: 'debconf.set_file {source: salt://answers, template: jinja, context: {port: 80}}',
    served: { answers: '# Ours\r\napp\tapp/port string {{ port }}\r\napp app/all multiselect a, \\\r\n b\r\n' },
    system,
  },
];
