import { Api, EVERY_RIGHT } from '../support/api';
import { Fleet } from '../support/fleet';

let api, fleet, admin;

beforeAll(async () => {
  api = await Api.create();
  fleet = await Fleet.create({ master: api.settings({ admin: EVERY_RIGHT }) });
  await Promise.all([fleet.startMaster(), api.start(fleet)]);
  await fleet.startMinions({ web1: {} });
  admin = await api.logIn('admin');
});

afterAll(async () => {
  await api.stop();
  await fleet.remove();
});

test('runs a call, and shows its job, its events and the keys', async () => {
  const events = (await fetch(`${api.url}/events?token=${admin}&tag=salt/job/*/ret/*`)).body.getReader();
  const { body } = await api.send(admin, '/', { client: 'local', tgt: '*', fun: 'test.ping', full_return: true });
  const { jid } = body.return[0].web1;
  expect((await api.send(admin, `/jobs/${jid}`)).body).toMatchObject({
    info: [{ User: 'admin', Eauth: 'sharedsecret' }],
    return: [{ web1: true }],
  });
  expect((await api.send(admin, '/keys')).body.return.minions).toEqual(['web1']);
  expect((await api.send(admin, '/minions')).body.return[0].web1.id).toBe('web1');
  expect((await api.send(admin, '/nothing')).status).toBe(404);
  expect((await api.send(admin, '/logout')).status).toBe(405);
  let text = '';
  while (!text.includes('\n\n')) text += Buffer.from((await events.read()).value).toString();
  expect(text).toContain(`tag: salt/job/${jid}/ret/web1\n`);
  await events.cancel();
});
