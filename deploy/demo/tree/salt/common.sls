{% from 'map.jinja' import host %}

motd:
  file.managed:
    - name: {{ host.etc }}/motd
    - makedirs: True
    # This call runs on the minion, while the master is rendering.
    - contents: {{ grains.id }} runs {{ salt['cmd.run']('uname -s') }}, and is managed by Brine.

new-instance-id:
  cmd.run:
    - name: od -An -N8 -tx8 /dev/urandom
    - creates: {{ host.etc }}/instance-id
    - delayed_render:
      - block: keep-instance-id

# The master renders this in mid-run, from the return of the command above.
#!delayed_block keep-instance-id scoped
instance-id:
  file.managed:
    - name: {{ host.etc }}/instance-id
    - contents: {{ prev_ret.changes.stdout | trim | json }}
#!end_delayed_block
