import type { Example } from '../example';

const system = { programs: ['iptables'] };
const ssh = 'name: ssh, chain: INPUT, proto: tcp, dport: 22, jump: ACCEPT';
const withSsh = 'iptables -A INPUT -p tcp --dport 22 -j ACCEPT';

export const examples: Example[] = [
  {
    state: 'iptables.append {name: in, chain: INPUT, jump: WEB, save: true}',
    after: ['iptables.chain_present {name: WEB}'],
    system,
  },
  { state: `iptables.insert {${ssh}, position: 1, family: ipv6}`, system },
  { state: `iptables.delete {${ssh}}`, prepare: withSsh, system },
  { state: 'iptables.chain_present {name: WEB, table: nat}', system },
  { state: 'iptables.chain_absent {name: WEB}', prepare: 'iptables -N WEB; iptables -A WEB -j DROP', system },
  { state: 'iptables.set_policy {name: closed, chain: FORWARD, policy: DROP}', system },
  { state: 'iptables.flush {name: all}', prepare: withSsh, system },
];
