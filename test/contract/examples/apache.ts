import { APACHE } from '../../support/system-programs';
import type { Example } from '../example';

const system = { programs: APACHE.programs };
const prepare = APACHE.setUp;

export const examples: Example[] = [
  { state: 'apache_module.enabled {name: ssl}', prepare, system },
  { state: 'apache_module.disabled {name: rewrite}', prepare: `${prepare} a2enmod rewrite`, system },
  { state: 'apache_site.enabled {name: 000-default.conf}', prepare, system },
  {
    state: 'apache_site.disabled {name: gone}',
    prepare: `${prepare} ln -s ../sites-available/gone.conf /etc/apache2/sites-enabled`,
    system,
  },
  {
    state: 'apache_conf.enabled {name: own}',
    after: ['file.managed {name: /etc/apache2/conf-available/own.conf}'],
    prepare,
    system,
  },
  { state: 'apache_conf.disabled {name: charset}', prepare: `${prepare} a2enconf charset`, system },
];
