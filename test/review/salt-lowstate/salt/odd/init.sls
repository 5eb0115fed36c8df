include: [odd.base, odd.gone]
exclude: [{sls: odd.gone}]
extend:
  svc:
    service:
      - watch: [{file: /etc/a}]
/etc/a:
  file.managed:
    - mode: 0644
    - user: root
    - contents: "héllo\n"
    - context: {1: one, f: 1.0, big: 12345678901234567, d: 2020-01-02, n: null, t: {{ (1, 2)|list }}, e: 1.5e+3}
    - watch_in: [{service: svc}]
    - require_in: [{sls: odd.base}]
/etc/b:
  file.managed:
    - use: [{file: /etc/a}]
    - listen_in: [{service: svc}]
    - onchanges_in: [{cmd: many}]
/etc/c:
  file.managed:
    - group: x
    - use_in: [{file: /etc/b}]
    - order: last
    - prereq: [{cmd: first}]
many:
  cmd.run:
    - names: [a, b, {c: [{cwd: /}]}]
    - require: [{sls: odd.base}, {file: /etc/*}]
first:
  cmd.run:
    - order: 1
    - onfail_in: [{test: '42'}]
'42':
  test.nop:
    - listen: [{file: /etc/a}]
    - require: [svc]
pre:
  test.nop:
    - prereq_in: [{test: post}]
    - require_in: [{pkg: vim}]
post: test.nop
both:
  pkg.installed: [{name: vim}]
  file.absent: [{name: /x}, {order: -1}]
dice:
  cron.present: [{minute: {{ range(10**5)|random }} }, {comment: '{{ None|strftime('%Y-%m-%d') }}'}]
byname:
  test.nop: [{watch_in: [svc]}, {require_in: [post]}]
