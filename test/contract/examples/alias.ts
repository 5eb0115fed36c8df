import type { Example } from '../example';

const aliases = { system: { programs: [] }, prepare: "echo 'abuse: root' > /etc/aliases" };

export const examples: Example[] = [
  { state: 'alias.present {name: abuse, target: [ann, bob]}', ...aliases },
  { state: 'alias.absent {name: abuse}', ...aliases },
];
