import { watched, type Example } from '../example';

const script = { served: { 'job.sh': '#!/bin/sh\ntouch "$1"\n' } };

export const examples: Example[] = [
  { state: 'cmd.run {name: touch @OUT@/ran}' },
  { state: 'cmd.run {name: touch ran, cwd: @OUT@/work}', after: ['file.directory {name: @OUT@/work}'] },
  { state: 'cmd.run {name: touch ran, cwd: @OUT@/nowhere}', outcome: 'fails without changes' },
  { state: 'cmd.run {name: exit 3}', outcome: 'fails with changes' },
  { state: 'cmd.wait {name: touch @OUT@/ran}', outcome: 'succeeds without changes' },
  { state: 'cmd.wait {name: touch @OUT@/ran, watch: [s0]}', ...watched },
  { state: 'cmd.script {name: salt://job.sh ran, cwd: @OUT@}', ...script },
  { state: 'cmd.script {name: salt://nowhere.sh}', outcome: 'fails without changes' },
  { state: 'cmd.wait_script {name: salt://job.sh ran, cwd: @OUT@, watch: [s0]}', ...script, ...watched },
];
