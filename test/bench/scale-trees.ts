export const STATES = 100;

export interface ScaleTree {
  readonly description: string;
  readonly files: Readonly<Record<string, string>>;
  /** The key of the result that only the right catalog for this minion has. */
  readonly mark: (id: string) => string;
}

/** Five files of twenty states, which name their folder by the Jinja expression `owner`. */
function statesOf(owner: string): Record<string, string> {
  const apps = ['mail', 'proxy', 'search', 'backup', 'metrics'];
  const sls = (app: string) => `{% from 'map.jinja' import layout with context %}
{% for number in range(5) %}
{% set folder = '/srv/' ~ ${owner} ~ '/${app}' ~ number %}
{{ folder }}:
  file.directory:
    - makedirs: True
{{ folder }}/app.conf:
  file.managed:
    - source: salt://files/app.conf.j2
    - template: jinja
    - mode: '{{ layout.mode }}'
    - context:
        port: {{ layout.first_port + number }}
    - require:
      - file: {{ folder }}
{{ folder }}/README:
  file.managed:
    - source: salt://files/README
reload ${app}{{ number }}:
  cmd.run:
    - name: 'true'
    - onchanges:
      - file: {{ folder }}/app.conf
{% endfor %}
`;
  return {
    'salt/top.sls': `base:\n  '*': [${apps.join(', ')}]\n`,
    'salt/map.jinja': `{% set layout = salt['grains.filter_by']({
  'default': {'mode': '0644', 'first_port': 8000},
}, merge=salt['pillar.get']('layout', {})) %}
`,
    'salt/files/app.conf.j2': 'listen {{ port }}\n',
    'salt/files/README': 'Managed by Brine.\n',
    ...Object.fromEntries(apps.map((app) => [`salt/${app}.sls`, sls(app)])),
  };
}

const markOf = (owner: string) => `file_|-/srv/${owner}/mail0_|-/srv/${owner}/mail0_|-directory`;

export const SHARED_TREE: ScaleTree = {
  description: 'one catalog for all',
  files: { ...statesOf("'shared'"), 'pillar/top.sls': '' },
  mark: () => markOf('shared'),
};

/** No compile can be reused: each minion's pillar is its own, and every state follows from it. */
export const DISTINCT_TREE: ScaleTree = {
  description: 'a pillar and a catalog each',
  files: {
    ...statesOf('pillar.owner'),
    'pillar/top.sls': "base:\n  '*': [users, host]\n  'G@role:web': [web]\n",
    'pillar/users.sls': `users:
{% for number in range(10) %}
  user{{ number }}: {uid: {{ 1000 + number }}, shell: /bin/bash, groups: [staff, {{ grains.role }}]}
{% endfor %}
`,
    'pillar/host.sls': 'owner: of-{{ grains.id }}\nlayout: {first_port: {{ 8000 + grains.number }}}\n',
    'pillar/web.sls': 'tls: {name: {{ grains.fqdn }}}\n',
  },
  mark: (id) => markOf(`of-${id}`),
};
