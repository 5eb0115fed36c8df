import type { Example } from '../example';

const roles = 'grains.list_present {name: roles, value: [web]}';
const saved = (grains: string) => ({ prepare: `echo '${grains}' > /brine/grains`, system: { programs: [] } });

export const examples: Example[] = [
  { state: 'grains.present {name: "site:rack", value: 14}' },
  { state: 'grains.present {name: id, value: [a]}', outcome: 'fails without changes' },
  { state: 'grains.present {name: "id:below", value: 1}', outcome: 'fails without changes' },
  { state: 'grains.absent {name: id}' },
  { state: 'grains.absent {name: id, destructive: True}' },
  { state: 'grains.exists {name: id}', outcome: 'succeeds without changes' },
  { state: 'grains.exists {name: tier}', outcome: 'fails without changes' },
  { state: 'grains.append {name: roles, value: db}', after: [roles] },
  { state: 'grains.append {name: id, value: db, convert: True}' },
  { state: 'grains.append {name: roles, value: db}', outcome: 'fails without changes' },
  { state: roles },
  { state: 'grains.list_present {name: id, value: db}', outcome: 'fails without changes' },
  { state: 'grains.list_absent {name: roles, value: [db, mail]}', ...saved('roles: [web, db]') },
];
