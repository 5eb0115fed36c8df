{#- Installs Brine's minion beside Salt's, with the same id, grains and settings. Salt applies this. -#}
{%- from tpldir ~ '/map.jinja' import brine, core_grains, not_carried, package_file, standing_by with context %}

{%- if not brine.get('master') or not (brine.get('master_finger') | string | regex_match('^([0-9a-fA-F]{2}:){31}[0-9a-fA-F]{2}$')) %}

brine-pillar:
  test.fail_without_changes:
    - name: the pillar must hold brine:master, and as brine:master_finger what `brine-key -f master` prints

{%- else %}

{#- The files say what the site has chosen. opts has its lists and mappings merged, but this run's test and saltenv. #}
{%- set config_dir = salt['file.dirname'](opts.conf_file) %}
{%- set patterns = [opts.conf_file] %}
{%- for included in [opts.get('default_include', 'minion.d/*.conf'), opts.get('include')] if included %}
  {%- do patterns.extend([included] if included is string else included) %}
{%- endfor %}
{%- set settings = {'schedule': {}} %}
{%- set saved_jobs = {} %}
{%- set chosen_grains = brine.get('keep_grains', []) | list %}
{%- for pattern in patterns %}
  {%- for file in salt['file.find'](pattern if pattern.startswith('/') else config_dir ~ '/' ~ pattern, maxdepth=0) %}
    {%- set written = salt['file.read'](file) | load_yaml or {} %}
    {%- do chosen_grains.extend(written.get('grains') or []) %}
    {#- Salt's own jobs begin with two underscores. Those that schedule.present saved must stay removable. #}
    {%- for name, job in (written.get('schedule') or {}).items() if not (name | string).startswith('__') %}
      {%- do (saved_jobs if file.endswith('/_schedule.conf') and name != 'enabled' else settings.schedule).update({name: job}) %}
    {%- endfor %}
    {%- for name, value in written.items() if name not in not_carried %}
      {%- do settings.update({name: opts.get(name, value) if value is iterable and value is not string else value}) %}
    {%- endfor %}
  {%- endfor %}
{%- endfor %}
{%- do settings.update(brine.get('settings', {})) %}
{%- do settings.update({} if brine.get('in_charge') is sameas true else standing_by) %}
{%- do settings.update({'id': opts.id, 'master': brine.master, 'master_finger': brine.master_finger}) %}

{%- if salt['file.file_exists'](config_dir ~ '/grains') %}
  {%- do chosen_grains.extend(salt['file.read'](config_dir ~ '/grains') | load_yaml or []) %}
{%- endif %}
{%- set site_grains = {} %}
{%- for name in grains if name in chosen_grains or name not in core_grains %}
  {%- do site_grains.update({name: grains[name]}) %}
{%- endfor %}

brine-package:
  pkg.installed:
{%- if package_file %}
    - sources:
      - brine: {{ package_file | json }}
{%- else %}
    - name: brine
{%- endif %}
    # The way back applies this again, perhaps long after Brine has upgraded itself.
    - unless: test -x /opt/brine/current/bin/brine-minion

brine-settings:
  file.serialize:
    - name: /etc/brine/minion.d/enrolled.conf
    - serializer: yaml
    - dataset: {{ settings | yaml | indent(8) }}
    - makedirs: True
    # A setting may be a password.
    - mode: '0600'
    - show_changes: False
    - require:
      - pkg: brine-package

brine-grains:
  file.serialize:
    - name: /etc/brine/grains
    - serializer: yaml
    - dataset: {{ site_grains | yaml | indent(8) }}
    - makedirs: True
    - mode: '0600'
    - require:
      - pkg: brine-package

brine-saved-jobs:
  file.serialize:
    - name: /etc/brine/minion.d/_schedule.conf
    - serializer: yaml
    - dataset: {{ {'schedule': saved_jobs} | yaml | indent(8) }}
    - makedirs: True
    - mode: '0600'
    - require:
      - pkg: brine-package

# This runs only to show the report, when Brine would refuse a setting.
brine-settings-honoured:
  cmd.run:
    - name: brine-minion --check-config
    - unless: brine-minion --check-config
    - require:
      - file: brine-settings
      - file: brine-grains
      - file: brine-saved-jobs

brine-minion:
  service.running:
    - enable: True
    - require:
      - cmd: brine-settings-honoured
    - watch:
      - file: brine-settings

{%- endif %}
