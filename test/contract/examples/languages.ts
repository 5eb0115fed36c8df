import { GEM_TOOLS, LIGHT_VENV, NPM_TOOLS, PIP_PROGRAMS, WHEEL_TOOLS } from '../../system/packages';
import type { Example } from '../example';

const pip = { programs: PIP_PROGRAMS, scratchFiles: /__pycache__|^\/usr\S* 755 |^\/root/ };
const wheels = `${WHEEL_TOOLS} wheel app 1.0;`;
const npm = { programs: [] };
const gem = { programs: ['gem'] };

export const examples: Example[] = [
  {
    state: 'pip.installed {name: app==1.0, bin_env: /srv/venv}',
    after: ['virtualenv.managed {name: /srv/venv}'],
    system: pip,
    prepare: wheels,
  },
  { state: 'pip.installed {name: app, bin_env: /srv/venv}', outcome: 'fails without changes', system: pip },
  {
    state: 'pip.removed {name: App, bin_env: /srv/venv}',
    system: pip,
    prepare: `${wheels} ${LIGHT_VENV}; unzip -q /srv/wheels/* -d /srv/venv/lib/*/site-packages`,
  },
  { state: 'virtualenv.managed {name: /srv/venv, python: /opt/python}', outcome: 'fails without changes', system: pip },
  {
    state: 'npm.installed {name: /srv/app, dir: @OUT@}',
    system: npm,
    prepare: `${NPM_TOOLS} node_package app 1.0.0 /srv/app`,
  },
  {
    state: 'npm.removed {name: app, dir: @OUT@}',
    system: npm,
    prepare: `${NPM_TOOLS} node_package app 1.0.0 node_modules/app`,
  },
  { state: 'gem.installed {name: /srv/gems/app-1.0.gem}', system: gem, prepare: `${GEM_TOOLS} gem_of app 1.0` },
  { state: 'gem.removed {name: app}', system: gem, prepare: `${GEM_TOOLS} gem_of app 1.0; gem install -l /srv/gems/*` },
];
