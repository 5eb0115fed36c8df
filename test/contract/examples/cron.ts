import type { Example } from '../example';

const system = { programs: ['crontab'] };
const managed = String.raw`# Lines below here are managed by Salt, do not edit\nMAILTO=ops\n@reboot start\n`;
const tab = { system, prepare: `printf '${managed}' | crontab -` };

export const examples: Example[] = [
  { state: 'cron.present {name: backup, user: ann, minute: random}', after: ['user.present {name: ann}'], system },
  { state: 'cron.absent {name: start}', ...tab },
  { state: 'cron.env_present {name: MAILTO, value: ""}', ...tab },
  { state: 'cron.env_absent {name: MAILTO}', ...tab },
  {
    state: 'cron.file {name: salt://tab, template: jinja, hour: 4}',
    served: { tab: '0 {{ hour }} * * * backup' },
    ...tab,
  },
];
