import { fingerprint, KeyPair } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { expectRefusal } from './expectations';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ master: { auto_accept: false } });
  await fleet.startMaster();
});
afterAll(() => fleet.remove());

const freshKey = () => new KeyPair().publicKey;
const keys = () => fleet.json('salt-key', '-P');

function importing(returns, flags = ['-y'], input = '') {
  fleet.write({ 'keys.json': JSON.stringify(returns) });
  return fleet.start('salt-key', 'master', ['--import', fleet.path('keys.json'), ...flags], { input }).finished;
}

async function publicKeyOf(name, settings) {
  fleet.configureMinion(name, settings);
  return (await fleet.saltCall(name, '--local', 'key.public')).stdout;
}

test('an imported minion is served at once, whether it was waiting or comes later, and an impostor is denied', async () => {
  const returns = { web1: await publicKeyOf('web1'), db1: await publicKeyOf('db1') };
  fleet.configureMinion('impostor', { id: 'db1' });
  for (const name of ['web1', 'impostor']) fleet.launch(name);
  for (const name of ['web1', 'impostor']) await fleet.waitForLog(name, 'has not yet accepted the key');

  expect(await importing(returns)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Key for minion web1 accepted.\nKey for minion db1 accepted.'),
    stderr: 'Another key was waiting under the id db1, and is now denied.\n',
  });
  expect(await fleet.json('salt', 'web1', 'test.ping')).toEqual({ web1: true });
  expect(await fleet.json('salt-key', '-L')).toMatchObject({ minions_pre: [], minions_denied: ['db1'] });
  expect((await fleet.saltCall('impostor', 'test.ping')).stderr).toContain('the master knows another key for db1');
  expect((await fleet.saltCall('db1', 'test.ping')).code).toBe(0);

  expect(await importing(returns, [])).toMatchObject({ code: 0, stdout: '2 of the keys are accepted already.\n' });
  expect(fleet.daemon('web1').stderr).not.toContain('lost the master');
});

test('a conflict changes nothing, and each is named', async () => {
  const [held, banned, other] = [freshKey(), freshKey(), freshKey()];
  await importing({ held, banned });
  await fleet.run('salt-key', '-y', '--include-accepted', '-r', 'banned');
  const before = await keys();
  const finished = await importing({ first: freshKey(), held: other, banned: freshKey(), last: freshKey() });
  expectRefusal(finished, 1, `held is accepted with ${fingerprint(held)}, and the import has ${fingerprint(other)}`);
  expectRefusal(finished, 1, 'banned has been rejected');
  const renamed = await importing({ first: freshKey(), clone: held, again: banned });
  expectRefusal(
    renamed,
    1,
    'clone has the key that is accepted for held\n  again has the key that is rejected for banned',
  );
  expect(await keys()).toEqual(before);
});

test('it asks first, and a minion that gave no key fails the command but holds up no other', async () => {
  const returns = { up: freshKey(), down: 'Minion did not return. [Not connected]\u001b[2J' };
  expectRefusal(await importing(returns, [], 'n\n'), 1, 'No key was changed.');
  expect((await keys()).minions).not.toHaveProperty('up');
  const finished = await importing(returns, [], 'y\n');
  expectRefusal(finished, 1, 'down gave no key: Minion did not return. [Not connected]');
  expect(finished.stderr).not.toContain('\u001b');
  expect((await keys()).minions.up).toBe(returns.up);
});

test('it reads standard input, and works while the master is down', async () => {
  await fleet.daemon('master').stop();
  const late = freshKey();
  const piped = (...flags) =>
    fleet.start('salt-key', 'master', ['--import', '-', ...flags], { input: `late: ${late}\n` }).finished;
  expectRefusal(await piped(), 64, '--import - needs --yes');
  expect((await piped('-y')).code).toBe(0);
  expect((await keys()).minions.late).toBe(late);
});
