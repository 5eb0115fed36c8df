import { changed, failed, testOnRoot, unchanged } from './stage';

testOnRoot(
  'rules reach the kernel as written, are found again, and are saved so that they restore',
  ['iptables'],
  async (root) => {
    const steady = {
      chain: 'iptables.chain_present {name: WEB}',
      web: `iptables.append {name: web, chain: INPUT, jump: WEB, proto: tcp, dports: [80, 443], connstate: NEW, source: "! 10.0.0.0/8",
      comment: 'say "hi" -j DROP'}`,
      log: 'iptables.append {name: log, chain: WEB, log-prefix: "web: ", target: LOG, match: limit, limit: 5/min}',
      last: 'iptables.append {name: last, chain: INPUT, reject-with: icmp-host-prohibited, jump: REJECT}',
      flags:
        'iptables.insert {name: flags, chain: INPUT, position: -1, if: not lo, protocol: tcp, tcp-flags: "SYN,RST SYN", jump: DROP}',
      nat: 'iptables.append {name: nat, table: nat, chain: PREROUTING, proto: tcp, dport: 80, jump: REDIRECT, to-ports: 8080, save: true}',
    };
    const failing = {
      noTarget: 'iptables.append {name: x, chain: INPUT, jump: NONE}',
      smuggled: 'iptables.append {name: x, chain: INPUT, source: "10.0.0.1 -j ACCEPT"}',
      twoLines: 'iptables.append {name: x, chain: INPUT, comment: "a\\n-A INPUT -j ACCEPT"}',
      unknown: 'iptables.append {name: x, chain: INPUT, bogus: 1}',
      inUse: 'iptables.chain_absent {name: WEB}',
      byPlace: 'iptables.delete {name: x, chain: INPUT, position: 1}',
    };
    expect(await root.states({ ...steady, ...failing })).toMatchObject({
      web: changed({ locale: 'web' }),
      noTarget: failed('There is no chain NONE in the filter table'),
      smuggled: failed('holds an option'),
      twoLines: failed('line break'),
      unknown: failed('unknown option "--bogus"'),
      inUse: failed('a rule jumps to it'),
      byPlace: failed('name the rule'),
    });
    expect(Object.values(await root.states(steady))).toEqual(Object.keys(steady).map(() => unchanged));

    const restored = await root.sh(
      'iptables -F; iptables -t nat -F; iptables-restore /etc/iptables/rules.v4; iptables-save | grep ^-A',
    );
    expect(restored.trim().split('\n')).toEqual([
      '-A INPUT ! -s 10.0.0.0/8 -p tcp -m state --state NEW -m multiport --dports 80,443 -m comment --comment "say \\"hi\\" -j DROP" -j WEB',
      '-A INPUT ! -i lo -p tcp -m tcp --tcp-flags SYN,RST SYN -j DROP',
      '-A INPUT -j REJECT --reject-with icmp-host-prohibited',
      '-A WEB -m limit --limit 5/min -j LOG --log-prefix "web: "',
      '-A PREROUTING -p tcp -m tcp --dport 80 -j REDIRECT --to-ports 8080',
    ]);
  },
);
