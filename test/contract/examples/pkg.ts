import { APT_PROGRAMS, APT_REPOSITORY, APT_SCRATCH, DEB_LINE } from '../../system/packages';
import type { Example } from '../example';

const system = { programs: APT_PROGRAMS, scratchFiles: APT_SCRATCH };
const offered = { system, prepare: APT_REPOSITORY };
const installed = { system, prepare: `${APT_REPOSITORY} apt-get update; dpkg -i /srv/debs/lib_* /srv/debs/app_1.0*` };
const unlisted = { system, prepare: `${APT_REPOSITORY} rm /etc/apt/sources.list.d/*` };

export const examples: Example[] = [
  { state: 'pkg.installed {name: app}', after: [`pkgrepo.managed {name: "${DEB_LINE}"}`], ...unlisted },
  { state: 'pkg.installed {name: nowhere}', outcome: 'fails without changes', ...offered },
  { state: 'pkg.latest {name: app}', ...installed },
  { state: 'pkg.uptodate {}', ...installed },
  { state: 'pkg.removed {name: lib}', ...installed },
  { state: 'pkg.purged {name: app}', ...installed },
  { state: 'pkg.held {pkgs: [app, postie]}', ...installed },
  { state: 'pkg.unheld {name: base}', system, prepare: `${APT_REPOSITORY} apt-mark hold base` },
  { state: `pkgrepo.managed {name: "${DEB_LINE}", refresh: False}`, ...unlisted },
  { state: `pkgrepo.absent {name: "${DEB_LINE}"}`, ...offered },
];
