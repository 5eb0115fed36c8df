import { initScript, unitFile } from '../../support/services';
import { watched, type Example } from '../example';

const sysv = { programs: ['service', 'update-rc.d', 'start-stop-daemon'] };
const systemd = { programs: ['systemctl'] };
const started = `${initScript('app')} update-rc.d app defaults; service app start >/dev/null 2>&1`;

export const examples: Example[] = [
  { state: 'service.running {name: app, enable: true}', prepare: initScript('app'), system: sysv },
  { state: 'service.running {name: app, watch: [s0]}', ...watched, prepare: started, system: sysv },
  { state: 'service.dead {name: app, enable: false}', prepare: started, system: sysv },
  { state: 'service.enabled {name: app}', prepare: unitFile('app.service'), system: systemd },
  {
    state: 'service.disabled {name: app}',
    prepare: `${unitFile('app.service')} systemctl enable app`,
    system: systemd,
  },
  { state: 'service.masked {name: app}', prepare: unitFile('app.service'), system: systemd },
  { state: 'service.unmasked {name: app}', prepare: 'systemctl mask app', system: systemd },
];
