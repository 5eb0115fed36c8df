import type { Example } from '../example';

const hosts = { system: { programs: [] }, prepare: "echo '192.0.2.1 db mail' > /etc/hosts" };
const mounted = { ...hosts, prepare: `${hosts.prepare}; cp /etc/hosts .; mount --bind hosts /etc/hosts` };

export const examples: Example[] = [
  { state: 'host.present {name: db, ip: 192.0.2.2, comment: moved, clean: True}', ...hosts },
  { state: 'host.absent {name: db, ip: 192.0.2.1}', ...mounted },
  { state: 'host.only {name: 192.0.2.1, hostnames: [mail, smtp]}', ...hosts },
];
