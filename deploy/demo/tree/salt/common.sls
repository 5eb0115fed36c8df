{% from 'map.jinja' import host %}

motd:
  file.managed:
    - name: {{ host.etc }}/motd
    - makedirs: True
    # This call runs on the minion, while the master is rendering.
    - contents: {{ grains.id }} runs {{ salt['cmd.run']('uname -s') }}, and is managed by Brine.
