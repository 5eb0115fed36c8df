import { watched, type Example } from '../example';

export const examples: Example[] = [
  { state: 'module.run {name: cmd.run, cmd: touch @OUT@/ran}' },
  { state: 'module.run {cmd.run: [touch ran, {cwd: @OUT@}]}' },
  { state: 'module.run {name: no.such_function}', outcome: 'fails without changes' },
  { state: 'module.wait {name: cmd.run, cmd: touch @OUT@/ran, watch: [s0]}', ...watched },
];
