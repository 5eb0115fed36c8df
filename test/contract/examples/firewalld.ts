import { FIREWALLD } from '../../support/system-programs';
import type { Example } from '../example';

const onFirewalld = { prepare: FIREWALLD.setUp, system: { programs: FIREWALLD.programs, scratchFiles: /__pycache__/ } };

// The rule's parts are not in firewalld's own order.
const zone = `{name: web, default: true, masquerade: true, services: [ssh], port_fwd: ['80:8080:tcp'], prune_rich_rules: true,
  rich_rules: ['rule family=ipv4 port protocol=tcp port=5432 source address=10.0.0.0/8 accept']}`;

export const examples: Example[] = [
  { state: `firewalld.present ${zone}`, ...onFirewalld },
  { state: 'firewalld.service {name: ssh, ports: [2222/tcp]}', ...onFirewalld },
  { state: 'firewalld.present {name: web}', outcome: 'fails without changes', system: { programs: [] } },
];
