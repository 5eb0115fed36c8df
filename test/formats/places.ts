/** Where each stored file lies in a fleet. The keys among the samples were made for them, and guard nothing. */
export const PLACES = {
  'brine-master.key': 'master/etc/salt/pki/master/brine-master.key',
  'store.sqlite': 'master/var/cache/salt/master/brine/store.sqlite',
  'brine-minion.key': 'web1/etc/salt/pki/minion/brine-minion.key',
  'brine-pinned-master.pub': 'web1/etc/salt/pki/minion/brine-pinned-master.pub',
  journal: 'web1/var/cache/salt/minion/brine/journal',
  returns: 'web1/var/cache/salt/minion/brine/returns',
};
