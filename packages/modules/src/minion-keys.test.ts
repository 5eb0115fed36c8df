import { join } from 'node:path';
import { Registry } from '@brine/functions';
import { plain, ScratchHost } from './host.fixture';
import { minionKeyFunctions } from './minion-keys';

test("minion.list reads the master's key folders beside the minion's own", async () => {
  const host = new ScratchHost();
  try {
    host.write({ 'pki/master/minions/Web': '', 'pki/master/minions/db': '', 'pki/master/minions_pre/.hidden': '' });
    const context = host.context('template');
    context.opts.set('pki_dir', join(host.root, 'pki/minion'));
    const call = { fun: 'minion.list', args: [], kwargs: new Map() };
    const found = await new Registry(minionKeyFunctions).get(call.fun).invoke(call, context);
    expect(plain(found)).toEqual({ minions: ['db', 'Web'], minions_pre: [], minions_rejected: [], minions_denied: [] });
  } finally {
    host.remove();
  }
});
