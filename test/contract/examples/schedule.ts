import type { Example } from '../example';

const nightly = 'schedule.present {name: nightly, function: state.apply, cron: "0 3 * * *", splay: 600}';
const saved = (job: string) => ({
  prepare: `mkdir ../etc/minion.d; echo 'schedule: {nightly: {function: test.ping, ${job}}}' > ../etc/minion.d/_schedule.conf`,
});

export const examples: Example[] = [
  { state: nightly },
  { state: nightly, ...saved('hours: 1') },
  { state: 'schedule.present {name: a, function: cmd.run, job_args: [date], job_kwargs: {cwd: /}, when: [5:00pm]}' },
  { state: 'schedule.present {name: a, function: test.ping, cron: "61 * * * *"}', outcome: 'fails without changes' },
  { state: 'schedule.present {name: a, function: test.ping, days: 1, returner: x}', outcome: 'fails without changes' },
  { state: 'schedule.absent {name: nightly}', ...saved('hours: 1') },
  { state: 'schedule.enabled {name: nightly}', ...saved('hours: 1, enabled: False') },
  { state: 'schedule.enabled {name: nightly}', outcome: 'fails without changes' },
  { state: 'schedule.disabled {name: nightly}', ...saved('hours: 1') },
  { state: 'schedule.disabled {name: nightly}', outcome: 'succeeds without changes' },
];
