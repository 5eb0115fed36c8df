{#- Takes Brine's minion off a host, with its key, and touches nothing of Salt's. Salt applies this. -#}
{%- from tpldir ~ '/map.jinja' import package_file with context %}
{%- set download = package_file and salt['cp.is_cached'](package_file, saltenv) %}
{%- set is_master = salt['file.directory_exists']('/var/lib/brine/master') or salt['file.directory_exists']('/etc/brine/pki/master') %}

brine-minion-stopped:
  service.dead:
    - name: brine-minion
    - enable: False

{%- if is_master %}

{#- A master's key and store cannot be made again, so they and the package are left for the operator. #}
{%- set leftovers = [
  '/etc/brine/minion.d/enrolled.conf', '/etc/brine/minion.d/_schedule.conf', '/etc/brine/grains',
  '/etc/brine/pki/minion', '/var/lib/brine/minion', '/var/log/brine/minion', '/var/run/brine/minion',
] %}

{%- else %}

{%- set leftovers = ['/etc/brine', '/var/lib/brine', '/var/log/brine', '/var/run/brine'] %}

brine-package-removed:
  pkg.purged:
    - name: brine
    - require:
      - service: brine-minion-stopped
    - require_in:
      - file: brine-files-removed

{%- endif %}

brine-files-removed:
  file.absent:
    - names: {{ (leftovers + ([download] if download and '://' in package_file else [])) | json }}
    - require:
      - service: brine-minion-stopped
