import { initScript, SYSTEMD_STAND_IN, unitFile } from '../support/services';
import { changed, failed, pending, testOnRoot, unchanged } from './stage';

const edit = 'file.managed {name: /etc/app.conf}';

testOnRoot('init scripts react to changes, and their failures are told', ['service', 'update-rc.d'], async (root) => {
  await root.sh(`${['a', 'b', 'c', 'bad'].map(initScript).join('')} touch /etc/bad.broken
    for name in a b; do service $name start >/dev/null 2>&1; done; rm /run/actions`);
  const results = await root.states({
    edit,
    listens: 'service.running {name: a, listen: [edit]}',
    reloads: 'service.running {name: b, reload: true, watch: [edit]}',
    starts: 'service.running {name: c, watch: [edit]}',
    found: 'service.running {name: bad, sig: "sleep 77+$"}',
    broken: 'service.running {name: bad, enable: true}',
    missing: 'service.running {name: none}',
    gone: 'service.dead {name: none, enable: false}',
    option: 'service.running {name: --status-all}',
    slip: 'service.running {name: a, enabled: true}',
    called: 'module.run {name: service.force_reload, m_name: c}',
    asked: 'module.run {service.status: ["[ab]"], service.enabled: [cron]}',
  });
  expect(results).toMatchObject({
    listens: unchanged,
    listener_listens: changed({ a: true }),
    reloads: changed({ b: true }),
    starts: changed({ c: true }),
    found: unchanged,
    broken: failed('/etc/init.d/bad start failed with exit status 1: bad configuration'),
    missing: failed('The named service none is not available'),
    gone: unchanged,
    option: failed("not '--status-all'"),
    slip: failed("Did you mean 'enable'"),
    called: changed({ ret: true }),
    asked: { changes: { 'service.status': { a: true, b: true } } },
  });
  expect(await root.sh('cat /run/actions')).toBe(
    'b reload\nc start\nbad start\nc force-reload\na restart\na stop\na start\n',
  );
});

testOnRoot('a dry run knows what may bring a service', ['systemctl'], async (root) => {
  await root.sh(`${SYSTEMD_STAND_IN}${unitFile('held.service')} systemctl mask held`);
  const states = {
    missing: 'service.running {name: later}',
    masked: 'service.enabled {name: held}',
    template: 'file.managed {name: /etc/systemd/system/app@.service}',
    instance: 'service.enabled {name: app@one}',
    unmask: 'service.unmasked {name: held}',
    freed: 'service.enabled {name: held}',
    install: 'cmd.run {name: install-it}',
    later: 'service.running {name: later, reload: true, listen: [install]}',
  };
  expect(await root.states(states, 'test=True')).toMatchObject({
    missing: failed('not available'),
    masked: failed('Service held is masked'),
    instance: pending({ 'app@one': true }, true),
    freed: pending({ held: true }, true),
    later: pending({ later: true }, null),
    listener_later: { comment: expect.stringContaining('Service later would be reloaded') },
  });
});

testOnRoot('systemd reads a changed unit before it acts, and a quiet run asks it once', ['systemctl'], async (root) => {
  const units = ['web', 'held', 'slow', 'loop'].map((name) => unitFile(`${name}.service`)).join('');
  await root.sh(`${units}${unitFile('db.service', 'WantedBy=multi-user.target\\nAlias=sql.service')}${SYSTEMD_STAND_IN}
    systemctl enable web db; systemctl mask held; systemctl start web.service; systemctl start db.service
    echo activating auto-restart > /run/units/loop.service; echo active running > /run/units/orphan.service; rm /run/calls`);
  const steady = {
    alias: 'service.running {name: sql, enable: true}',
    held: 'service.running {name: held, unmask: true, enable: true}',
    unit: 'file.append {name: /lib/systemd/system/web.service, text: "# new"}',
    web: 'service.running {name: web.service, enable: true, watch: [unit]}',
    loop: 'service.dead {name: loop}',
    orphan: 'service.dead {name: orphan, enable: false}',
  };
  const others = {
    slow: 'service.running {name: slow, no_block: true}',
    fixed: 'service.disabled {name: systemd-journald}',
  };
  expect(await root.states({ ...steady, ...others })).toMatchObject({
    alias: unchanged,
    held: changed({ masked: { old: true, new: false }, held: true }),
    web: changed({ 'web.service': true }),
    loop: changed({ loop: false }),
    orphan: changed({ orphan: false }),
    slow: changed({ slow: true }),
    fixed: unchanged,
  });
  expect(
    (await root.sh("grep -vE '^(list-units|show|is-enabled|--version)' /run/calls; rm /run/calls")).split('\n'),
  ).toEqual([
    'unmask -- held.service',
    'start -- held.service',
    'enable -- held.service',
    'daemon-reload',
    'restart -- web.service',
    'stop -- loop.service',
    'stop -- orphan.service',
    'start --no-block -- slow.service',
    '',
  ]);

  expect(Object.values(await root.states(steady))).toEqual(Object.keys(steady).map(() => unchanged));
  expect(await root.sh('grep -v version /run/calls')).toMatch(/^list-units .*\n$/);
});
