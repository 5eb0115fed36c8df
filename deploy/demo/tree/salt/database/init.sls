{% from 'map.jinja' import host %}

database-config:
  file.managed:
    - name: {{ host.etc }}/database.conf
    - source: salt://database/database.conf.j2
    - template: jinja
    - mode: 0640

reload-database:
  cmd.run:
    - name: echo reloaded
    - onchanges:
      - file: database-config
