import { watched, type Example } from '../example';

export const examples: Example[] = [
  { state: 'event.send {name: myco/ready, data: {port: 80}, with_grains: [id], colour: blue}' },
  { state: 'event.send {name: myco/ready, show_changed: false}', outcome: 'succeeds without changes' },
  { state: 'event.send {name: salt/minion/db1/start}', outcome: 'fails without changes' },
  { state: 'event.send {name: myco/ready, preload: {id: db1}}', outcome: 'fails without changes' },
  { state: 'event.wait {name: myco/ready}', outcome: 'succeeds without changes' },
  { state: 'event.wait {name: myco/ready, watch: [s0]}', ...watched },
];
