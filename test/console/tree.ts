export const SECRET = 'hunter2-of-the-pillar';
export const MARKUP = '<img src=/x onerror=alert(1)><script>alert(2)</script>';

export const appState = (port: number): string => `folder:
  file.directory:
    - name: {{ opts.root_dir }}/app
config:
  file.managed:
    - name: {{ opts.root_dir }}/app/app.conf
    - contents: listen ${port}
    - require: [file: folder]
{% if grains.id == 'db1' %}
no-room: test.fail_without_changes
{% endif %}
`;

/** Every kind of link, a delayed block, a transform, and a secret in an id, a diff and a file's name. */
const WIRED = `include: [base, 'of-{{ pillar.token }}']
caller:
  test.succeed_with_changes:
    - require: [sls: base]
    - delayed_render: [block: later]
#!delayed_block later
include: [base]
inner:
  test.succeed_with_changes:
    - require: [test: one]
#!end_delayed_block
drain:
  test.succeed_with_changes:
    - prereq: [test: upgrade]
upgrade: test.succeed_with_changes
service:
  test.nop:
    - listen: [test: upgrade]
'{{ pillar.token }}':
  file.managed:
    - name: {{ opts.root_dir }}/token
    - contents_pillar: token
    - onchanges: [test: caller]
`;

export const FILES = {
  'pillar/top.sls': "base: {'*': [token]}",
  'pillar/token.sls': `token: ${SECRET}`,
  'salt/top.sls': "base: {'*': [app]}",
  'salt/app.sls': appState(80),
  'salt/wired.sls': WIRED,
  'salt/base.sls': 'one: test.nop\ntwo: test.nop\n',
  [`salt/of-${SECRET}.sls`]: 'hidden-file: test.nop\n',
  'salt/markup.sls': `${JSON.stringify(MARKUP)}:
  test.configurable_test_state:
    - comment: ${JSON.stringify(`${MARKUP} \u202egpj.exe`)}
    - warnings: [${JSON.stringify(MARKUP)}]
after:
  test.nop:
    - require: [test: ${JSON.stringify(MARKUP)}]
`,
  'salt/rollout.sls': 'ping-web:\n  salt.function:\n    - name: test.ping\n    - tgt: web1\n',
  'salt/_transforms/private.mjs': `export default {
  consumes: ['file.managed'],
  emits: ['file.managed'],
  transform: (states) => ({ update: states.map((state) => ({ ...state, args: { ...state.args, mode: '0600' } })) }),
};`,
};
