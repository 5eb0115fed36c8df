export const STATES_A_SITE = 4;

/** A loop over the pillar's `sites`, each with a folder, a template, a plain file and a command that follows changes. */
export const SITES_TREE = {
  'salt/sites/map.jinja': `{% set layout = salt['grains.filter_by']({
  'default': {'mode': '0644', 'first_port': 8000},
}, merge=salt['pillar.get']('layout', {})) %}
`,
  'salt/sites/site.conf.j2': 'server {\n  listen {{ port }};\n  server_name {{ site }}.{{ grains.id }};\n}\n',
  'salt/sites/robots.txt': 'User-agent: *\nDisallow:\n',
  'salt/sites/init.sls': `{% from 'sites/map.jinja' import layout with context %}
{% for number in range(pillar.sites) %}
{% set folder = opts.cachedir ~ '/sites/site' ~ number %}
{{ folder }}:
  file.directory:
    - makedirs: True
{{ folder }}/site.conf:
  file.managed:
    - source: salt://sites/site.conf.j2
    - template: jinja
    - mode: '{{ layout.mode }}'
    - context:
        site: site{{ number }}
        port: {{ layout.first_port + number }}
    - require:
      - file: {{ folder }}
{{ folder }}/robots.txt:
  file.managed:
    - source: salt://sites/robots.txt
reload site{{ number }}:
  cmd.run:
    - name: 'true'
    - onchanges:
      - file: {{ folder }}/site.conf
{% endfor %}
`,
};

/** That tree, with a pillar that asks for so many sites. */
export function sitesTree(sites: number): Record<string, string> {
  return { ...SITES_TREE, 'pillar/top.sls': "base: {'*': [sites]}\n", 'pillar/sites.sls': `sites: ${sites}\n` };
}

/** Half of the states are in `first`. Each of the others requires the one before it, all of `first`, and a glob. */
export const REQUISITES_TREE = {
  'salt/first.sls': '{% for n in range(pillar.states // 2) %}\nfirst-{{ n }}: test.nop\n{% endfor %}\n',
  'salt/second.sls': `include: [first]
{% for n in range(pillar.states // 2) %}
second-{{ n }}:
  test.nop:
    - require:
      - sls: first
      - test: first-*
      - test: first-{{ n }}*
{% if n %}      - test: second-{{ n - 1 }}{% endif %}
{% endfor %}
`,
};
