import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { Api, EVERY_RIGHT, EventStream, SHARED_SECRET } from '../support/api';
import { Fleet } from '../support/fleet';
import { describeNeeding } from '../support/needs';
import { builtCommands, runProgram } from '../support/programs';
import { waitFor } from '../support/wait';

const PING = { client: 'local', tgt: 'web1', fun: 'test.ping' };
const ADMIN = { eauth: 'sharedsecret', username: 'admin', password: SHARED_SECRET };
const JID = expect.stringMatching(/^\d{20}$/);

let api, fleet, admin, masterSettings;

const call = async (order) => (await api.send(admin, '/', order)).body.return;
const post = (path, type, body, headers = { 'X-Auth-Token': admin }) =>
  api.request(path, { method: 'POST', headers: { 'Content-Type': type, ...headers }, body });
const faultOf = ({ status, body }) => `${status} ${body.return}`;

/** Another salt-api for the same master, with a config folder of that name. */
async function startOtherApi(name, server, settings) {
  const other = await Api.create();
  const own = { root_dir: fleet.path('master'), cachedir: name, api_pidfile: `${name}.pid` };
  fleet.configure(name, 'master', { ...other.settings({}, server), ...own, ...settings });
  await other.start(fleet, name);
  return other;
}

beforeAll(async () => {
  api = await Api.create();
  fleet = await Fleet.create({
    files: {
      'salt/hello.sls': 'hello:\n  test.succeed_with_changes\n',
      'salt/react.sls': "hooked:\n  runner.event.send:\n    - tag: seen/{{ data['post']['ref'] }}\n",
      users: `ada:${createHash('sha256').update('pässword').digest('hex')}\n`,
      check: 'read name; read password\n[ "$password" = "$name\'s" ] || exit 1\necho staff; echo ops\n',
    },
  });
  masterSettings = {
    ...JSON.parse(fleet.read('master/master')),
    ...api.settings({ admin: EVERY_RIGHT, 'guest*': ['test.ping'] }),
  };
  Object.assign(masterSettings.external_auth, {
    file: { '^filename': fleet.path('users'), '^hashtype': 'sha256', ada: ['test.ping'] },
    pam: { '^program': ['sh', fleet.path('check')], 'ops%': ['test.echo'], 'dba%': ['cmd.run'] },
    ldap: { '^program': fleet.path('absent'), '*': ['test.ping'] },
  });
  masterSettings.reactor = [{ 'salt/netapi/hook/deploy/*': [fleet.path('salt/react.sls')] }];
  fleet.configure('master', 'master', masterSettings);
  await Promise.all([fleet.startMaster(), api.start(fleet)]);
  await fleet.startMinions({ web1: {}, web2: { grains: { role: 'spare' } } });
  admin = await api.logIn('admin');
});

afterAll(async () => {
  await api.stop();
  await fleet.remove();
});

describe('the clients', () => {
  test('local gives each return, and a message for an id with no key', async () => {
    expect(
      await call([
        { ...PING, tgt: '*' },
        { ...PING, tgt: 'nobody*' },
        { ...PING, tgt: ['web1', 'gone'] },
      ]),
    ).toEqual([{ web1: true, web2: true }, {}, { web1: true, gone: expect.stringMatching(/^Minion did not return/) }]);
    expect(await call({ ...PING, fun: 'cmd.run', arg: 'exit 3', full_return: true })).toEqual([
      { web1: { ret: '', retcode: 3, jid: JID, outcome: 'returned' } },
    ]);
  });

  test.each(['tgt_type', 'expr_form'])('%s names the type of the target', async (key) => {
    expect(await call({ ...PING, tgt: 'role:spare', [key]: 'grain' })).toEqual([{ web2: true }]);
  });

  test('named arguments come as words, as a marked mapping or in kwarg, and other words stay text', async () => {
    const [{ web1 }] = await call({
      ...PING,
      fun: 'test.arg',
      arg: ['007', 'A=[1]', 'c=outranked', { __kwarg__: true, b: 2 }],
      kwarg: { c: 'x' },
    });
    expect(web1).toMatchObject({ args: ['007'], kwargs: { A: [1], b: 2, c: 'x' } });
  });

  test('a list of functions is one job', async () => {
    const order = { ...PING, fun: ['test.ping', 'test.echo'], arg: [[], ['hi']] };
    expect(await call(order)).toEqual([{ web1: { 'test.ping': true, 'test.echo': 'hi' } }]);
  });

  test('local_batch gives one answer a minion, and failhard holds the rest back', async () => {
    const batch = { client: 'local_batch', tgt: '*', batch: 1 };
    expect(await call({ ...batch, fun: 'test.ping' })).toEqual([{ web1: true }, { web2: true }]);
    expect(await call({ ...batch, fun: 'cmd.run', arg: ['exit 1'], failhard: true })).toContainEqual({ web2: false });
    const answers = await call({ ...batch, fun: 'cmd.run', arg: ['exit 1'], failhard: true, full_return: true });
    expect(Object.assign({}, ...answers)).toMatchObject({ web1: { retcode: 1 }, web2: { outcome: 'not started' } });
  });

  test('a runner takes arguments in any of four places', async () => {
    const up = { client: 'runner', fun: 'manage.up' };
    const forms = [{ tgt: 'web2' }, { kwarg: { tgt: 'web2' } }, { arg: ['tgt=web2'] }, { args: ['web2'] }];
    expect(await call(forms.map((form) => ({ ...up, ...form })))).toEqual(forms.map(() => ['web2']));
    const [{ data }] = await call({ ...up, colour: 'red', full_return: true });
    expect(data).toMatchObject({ success: false, return: expect.stringContaining("no argument 'colour'") });
  });

  test('runner_async gives the job, which records who started it', async () => {
    const [{ jid, tag }] = await call({ client: 'runner_async', fun: 'manage.up' });
    expect(tag).toBe(`salt/run/${jid}`);
    expect(await fleet.json('salt-run', 'jobs.list_job', jid)).toMatchObject({
      Function: 'runner.manage.up',
      User: 'admin',
      Eauth: 'sharedsecret',
    });
  });

  test('wheel wraps its value as Salt does', async () => {
    const [{ tag, data }] = await call({ client: 'wheel', fun: 'key.name_match', match: 'web1' });
    expect(data).toMatchObject({
      fun: 'wheel.key.name_match',
      jid: JID,
      tag,
      user: 'admin',
      success: true,
      return: { minions: ['web1'] },
    });
  });
});

describe('the routes', () => {
  test('/minions starts a job, and /jobs shows it', async () => {
    const { status, body } = await api.send(admin, '/minions', { tgt: 'web1', fun: 'test.echo', arg: ['a:b'] });
    const [{ jid }] = body.return;
    expect([status, body]).toEqual([
      202,
      { return: [{ jid: JID, minions: ['web1'] }], _links: { jobs: [{ href: `/jobs/${jid}` }] } },
    ]);
    const job = await waitFor('the return', async () => {
      const { body } = await api.send(admin, `/jobs/${jid}`);
      return 'web1' in body.return[0] && body;
    });
    expect(job).toMatchObject({
      info: [{ Function: 'test.echo', User: 'admin', Minions: ['web1'] }],
      return: [{ web1: 'a:b' }],
    });
    expect((await api.send(admin, '/jobs/')).body.return[0][jid].Arguments).toEqual(['a:b']);
  });

  test('/minions gives grains, and /keys the keys', async () => {
    expect((await api.send(admin, '/minions/web2')).body.return).toEqual([
      { web2: expect.objectContaining({ role: 'spare' }) },
    ]);
    expect((await api.send(admin, '/keys')).body.return).toMatchObject({ minions: ['web1', 'web2'], minions_pre: [] });
    expect((await api.send(admin, '/keys/web1')).body.return).toEqual({
      minions: { web1: expect.stringMatching(/^(\w\w:)+\w\w$/) },
    });
  });

  test('/run takes a password or a token with each call, and no cookie', async () => {
    const [{ token, name }] = (await api.send(undefined, '/token', ADMIN)).body;
    expect(name).toBe('admin');
    const { body } = await api.send(undefined, '/run', [
      { ...PING, ...ADMIN },
      { client: 'runner', fun: 'manage.up', token },
    ]);
    expect(body.return).toEqual([{ web1: true }, ['web1', 'web2']]);
    expect(
      (await post('/run', 'application/json', JSON.stringify(PING), { Cookie: `session_id=${token}` })).status,
    ).toBe(401);
  });

  test.each([
    ['application/x-www-form-urlencoded', 'client=local&tgt=web1&fun=test.arg&arg=1&arg=n%3D%C3%A9&timeout=9'],
    ['application/x-yaml', '- client: local\r\n  tgt: web1\r\n  fun: test.arg\r\n  arg: [1, n=é]\r\n'],
    [
      'Application/JSON; charset=utf-8',
      '\ufeff{"client": "local", "tgt": "web1", "fun": "test.arg", "arg": [1, "n=é"], "timeout": 9.0}',
    ],
  ])('a body may be %s', async (type, text) => {
    expect((await post('/', type, text)).body.return).toMatchObject([{ web1: { args: [1], kwargs: { n: 'é' } } }]);
  });

  test('the answer is YAML for a client that asks', async () => {
    const headers = { 'X-Auth-Token': admin, Accept: 'application/x-yaml' };
    expect((await post('/', 'application/json', JSON.stringify(PING), headers)).body).toBe('return:\n- web1: true\n');
  });

  test('/hook fires an event without the token in it, which the reactor and /events get', async () => {
    const stream = await EventStream.open(api, admin);
    const headers = { 'X-Auth-Token': admin, 'x-github-event': 'push' };
    expect((await post('/hook/deploy/shop', 'application/json', '{"ref": "v2"}', headers)).body).toEqual({
      success: true,
    });
    const { data } = await stream.heard('salt/netapi/hook/deploy/shop');
    expect(data).toMatchObject({
      body: '{"ref": "v2"}',
      post: { ref: 'v2' },
      user: 'admin',
      headers: { 'X-Github-Event': 'push' },
    });
    await stream.heard('seen/v2');
    expect(stream.text).toMatch(/^retry: 400\n/);
    expect(stream.text).not.toContain(admin);
    stream.close();
  });

  test('/metrics counts minions, outcomes, compiles and cache hits', async () => {
    const read = async () => {
      const { body } = await api.request('/metrics', {
        headers: { Authorization: `Basic ${btoa(`admin:${SHARED_SECRET}`)}` },
      });
      expect(body).toMatch(/^((# (HELP|TYPE) brine_\w+ .+|brine_\w+(\{\w+="[^"]+"(,\w+="[^"]+")*\})? [\d.]+)\n)+$/);
      return (name) => Number(body.split(`\nbrine_${name} `)[1]?.split('\n')[0] ?? 0);
    };
    const before = await read();
    const apply = { ...PING, fun: 'state.apply', arg: ['hello'] };
    await call([apply, apply, { ...PING, fun: 'cmd.run', arg: ['false'] }]);
    const after = await read();
    const growth = {
      jobs_total: 3,
      'job_outcomes_total{outcome="succeeded"}': 2,
      'job_outcomes_total{outcome="failed"}': 1,
      'compile_seconds_count{kind="states"}': 2,
      'compile_seconds_bucket{kind="states",le="+Inf"}': 2,
      catalog_cache_hits_total: 1,
    };
    expect(Object.fromEntries(Object.keys(growth).map((name) => [name, after(name) - before(name)]))).toEqual(growth);
    expect(after('minions_connected')).toBe(2);
  });

  test.each([
    'POST /',
    'POST /run',
    'POST /minions',
    'POST /hook/x',
    'POST /logout',
    'GET /minions',
    'GET /jobs',
    'GET /jobs/1',
    'GET /keys',
    'GET /events',
    'GET /metrics',
  ])('%s needs a token', async (route) => {
    const [method, path] = route.split(' ');
    const body = method === 'POST' ? PING : undefined;
    expect([
      (await api.send(undefined, path, body)).status,
      (await api.send('0'.repeat(64), path, body)).status,
    ]).toEqual([401, 401]);
  });
});

describe('with other settings', () => {
  let other;
  beforeAll(async () => {
    const server = { webhook_disable_auth: true, metrics_disable_auth: true };
    other = await startOtherApi('other', server, { netapi_enable_clients: undefined });
  });
  afterAll(() => other.stop());

  test('no client is enabled unless it is listed', async () => {
    const token = await other.logIn('admin');
    expect(faultOf(await other.send(token, '/', PING))).toMatch(/^400 Client disabled: 'local'/);
    expect(faultOf(await other.send(token, '/keys'))).toMatch(/^400 Client disabled: 'wheel'/);
  });

  test('/hook and /metrics need no login', async () => {
    expect((await other.send(undefined, '/hook', {})).status).toBe(200);
    expect((await other.request('/metrics')).body).toContain('brine_queue_depth{queue="reactor"} 0');
    expect((await other.send(undefined, '/', PING)).status).toBe(401);
  });
});

describe('logins', () => {
  const logIn = (eauth, username, password, more) =>
    api.send(undefined, '/login', { eauth, username, password, ...more });

  test('a password file is read anew each time', async () => {
    expect((await logIn('file', 'ada', 'pässword')).body.return).toEqual([
      {
        token: expect.stringMatching(/^[0-9a-f]{64}$/),
        user: 'ada',
        eauth: 'file',
        perms: ['test.ping'],
        start: expect.any(Number),
        expire: expect.any(Number),
      },
    ]);
    fleet.write({ users: '' });
    expect((await logIn('file', 'ada', 'pässword')).status).toBe(401);
  });

  test("a program checks the password and names the user's groups", async () => {
    expect((await logIn('pam', 'bo', "bo's")).body.return[0].perms).toEqual(['test.echo']);
    expect((await logIn('pam', 'bo', "bo's\nmore")).status).toBe(401);
    expect(faultOf(await logIn('ldap', 'bo', 'x'))).toMatch(/^503 passwords cannot be checked/);
    await waitFor('the cause in the log', () => /cannot check the password of "bo".*ENOENT/.test(api.log));
  });

  test('a wrong password, an unknown login and a user with no right all get one answer', async () => {
    const answers = [
      await logIn('sharedsecret', 'admin', 'wrong'),
      await logIn('auto', 'admin', SHARED_SECRET),
      await logIn('sharedsecret', 'eve', SHARED_SECRET),
      await api.send(undefined, '/run', { ...PING, ...ADMIN, username: 'eve' }),
    ];
    expect(new Set(answers.map(faultOf))).toEqual(new Set(['401 Could not authenticate using provided credentials']));
  });

  test('guesses are slowed, even if they come together, and other users are not', async () => {
    const guesses = await Promise.all(
      Array.from({ length: 20 }, (_, index) => logIn('sharedsecret', 'guest1', `guess ${index}`)),
    );
    const slowed = guesses.filter(({ status }) => status === 429);
    expect(slowed.length).toBeGreaterThanOrEqual(10);
    expect(Number(slowed[0].headers.get('Retry-After'))).toBeGreaterThan(0);
    await api.logIn('guest2');
    expect(api.log).not.toContain('guess ');
  });

  test('a token ends at its time, or at a logout, and its events with it', async () => {
    const [brief] = (await logIn('sharedsecret', 'admin', SHARED_SECRET, { token_expire: 1 })).body.return;
    const [long] = (await logIn('sharedsecret', 'admin', SHARED_SECRET, { token_expire: 1e9 })).body.return;
    expect(long.expire - long.start).toBeCloseTo(12 * 3600);
    const stream = await EventStream.open(api, long.token);
    expect((await api.send(long.token, '/logout', {})).body).toEqual({ return: 'Your token has been cleared' });
    expect((await api.send(long.token, '/', PING)).status).toBe(401);
    await call(PING);
    await stream.ended;
    expect(stream.events).toEqual([]);
    await waitFor('the token to expire', async () =>
      faultOf(await api.send(brief.token, '/keys')).startsWith('401 the token has expired'),
    );
  });
});

describe('browsers', () => {
  test("the cookie works from the API's own pages, and from no other site's", async () => {
    const setCookie = (await api.send(undefined, '/login', ADMIN)).headers.get('Set-Cookie');
    expect(setCookie).toMatch(/^session_id=\w+; Path=\/; HttpOnly; SameSite=Strict$/);
    const Cookie = setCookie.split(';')[0];
    const statusWith = async (headers) =>
      (await post('/', 'text/plain', JSON.stringify(PING), { Cookie, ...headers })).status;
    expect(await statusWith({})).toBe(200);
    expect(await statusWith({ Origin: api.url })).toBe(200);
    expect(await statusWith({ Origin: 'https://behind.a.proxy.example', 'Sec-Fetch-Site': 'same-origin' })).toBe(200);
    for (const headers of [
      { Origin: 'http://127.0.0.1:1' },
      { Origin: 'null' },
      { 'Sec-Fetch-Site': 'same-site' },
      { 'Sec-Fetch-Site': 'cross-site' },
    ]) {
      expect(await statusWith(headers)).toBe(403);
      expect((await api.request('/minions', { headers: { Cookie, ...headers } })).status).toBe(403);
      expect((await post('/login', 'text/plain', JSON.stringify(ADMIN), headers)).status).toBe(403);
    }
    const [session] = (await api.request('/login', { headers: { Cookie } })).body.return;
    expect(session).toMatchObject({ user: 'admin', perms: EVERY_RIGHT });
    expect(session).not.toHaveProperty('token');
  });

  test('a browser is led to the console, and every answer forbids foreign content', async () => {
    const { status, headers } = await api.request('/', {
      headers: { Accept: 'text/html,*/*', 'Sec-Fetch-Site': 'cross-site' },
    });
    expect([status, headers.get('Location')]).toEqual([302, '/console/']);
    const welcome = await api.request('/');
    expect(welcome.body.return).toBe('Welcome');
    expect(welcome.headers.get('Content-Security-Policy')).toMatch(/^default-src 'none'; script-src 'self';/);
    expect((await api.request('/console/..%2flaunch.cjs')).body).not.toEqual(expect.stringContaining('require('));
  });
});

describe('bad input', () => {
  test.each([
    ['{"client": ', /^400 body:1:\d+: /],
    ['', /^400 the body must be a mapping/],
    ['[1]', /^400 the body must be a mapping/],
    ['['.repeat(100_000), /^400 .*nested deeper/],
    [JSON.stringify(Array(1001).fill({})), /^413 a request may hold at most 1000 calls/],
    [{ client: 'ssh' }, /^400 'client' must be one of local, /],
    [{ client: 'local' }, /^400 'tgt' is missing; 'fun' is missing$/],
    [{ ...PING, tgt: 1 }, /^400 'tgt' must be text/],
    [{ ...PING, tgt_type: 'range' }, /^400 'tgt_type' must be one of glob/],
    [{ ...PING, tgt: 'a and', tgt_type: 'compound' }, /^400 .*\n.*a and\n *\^/],
    [{ ...PING, timeout: 'soon' }, /^400 'timeout' must be a number of seconds/],
    [{ ...PING, batch: '0' }, /^400 'batch' must be a whole number above 0/],
    [{ ...PING, kwarg: [1] }, /^400 'kwarg' must be a mapping/],
    [{ ...PING, fun: 'state.apply', test: true }, /^400 'test' must be in 'kwarg'/],
    [{ ...PING, fun: 'state.apply', plan: '20200101000000000000' }, /^400 'plan' must be in 'kwarg'/],
    [{ ...PING, fun: 'state.apply', mods: 'hello' }, /^400 'mods' must be in 'kwarg'/],
    [{ ...PING, fun: 'state.apply', args: ['hello'] }, /^400 'args' must be written 'arg'/],
    [{ ...PING, fun: ['a.b', 'c.d'], arg: ['x'] }, /^400 with a list of functions/],
    [{ ...PING, fun: 'state.apply', kwarg: { plan: '20200101000000000000' } }, /^400 the plan was refused/],
    [{ client: 'runner', fun: 'manage.upp' }, /^400 .*manage\.up/],
    [{ client: 'runner_async', fun: 'manage.upp' }, /^400 .*manage\.up/],
    [{ client: 'wheel', fun: 'key.acept' }, /^400 .*key\.accept/],
    [{ ...PING, tgt: ['web1,web2'] }, /^400 the listed id 'web1,web2' holds a comma/],
    [{ ...PING, tgt: ['web1', 'old web2'] }, /^400 the listed id 'old web2' holds a comma or a space/],
  ])('%#: is refused with its reason', async (body, reason) => {
    expect(
      faultOf(await post('/', 'application/json', typeof body === 'string' ? body : JSON.stringify(body))),
    ).toMatch(reason);
  });

  test('JSON that is sent as a form is told what to send', async () => {
    const answer = await post('/', 'application/x-www-form-urlencoded', JSON.stringify(PING));
    expect(faultOf(answer)).toMatch(/^400 .*send Content-Type: application\/json$/);
  });

  test('an unknown route, method, job, type or encoding has a status of its own', async () => {
    const answers = [
      await api.send(admin, '/nothing'),
      await api.send(admin, '/logout'),
      await api.send(admin, '/jobs/20200101000000000000'),
      await post('/', 'application/xml', '<a/>'),
      await post('/', 'application/json', Buffer.from([0x22, 0xff, 0x22])),
      await api.send(admin, '/hook/a%0Ab', {}),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 405, 404, 415, 400, 400]);
  });

  test('nothing runs if any call is malformed, and a later refusal keeps the earlier answers', async () => {
    const touch = { ...PING, fun: 'cmd.run', arg: [`touch ${fleet.path('touched')}`] };
    expect((await api.send(admin, '/', [touch, {}])).status).toBe(400);
    const { status, body } = await api.send(await api.logIn('guest3'), '/', [PING, touch]);
    expect([status, body.completed, fleet.read('touched')]).toEqual([403, [{ web1: true }], undefined]);
  });

  test.each([
    ['Content-Length: 2000000', ''],
    ['Transfer-Encoding: chunked', `100001\r\n${'x'.repeat(0x100001)}\r\n`],
  ])('a large body with %s is refused before its end', async (header, start) => {
    const socket = net.connect(api.port, '127.0.0.1').on('error', () => undefined);
    socket.write(`POST /login HTTP/1.1\r\nHost: api\r\nContent-Type: application/json\r\n${header}\r\n\r\n${start}`);
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413 /);
    socket.destroy();
  });

  test('a reader that takes no events is cut off, and holds up no other', async () => {
    const stalled = net.connect(api.port, '127.0.0.1').on('error', () => undefined);
    stalled.write(`GET /events?token=${admin} HTTP/1.1\r\nHost: api\r\n\r\n`);
    await once(stalled, 'readable');
    const other = await EventStream.open(api, admin, '?tag=*/last');
    await waitFor('the cut', async () => {
      // An event holds the body twice, and JSON takes six bytes for each of these.
      await post('/hook/flood', 'text/plain', '\x01'.repeat(500_000));
      return api.log.includes('read too slowly');
    });
    await api.send(admin, '/hook/last', {});
    await other.heard('salt/netapi/hook/last');
    await once(stalled.resume(), 'close');
    other.close();
  });
});

describeNeeding(['openssl', 'salt-pepper'], 'salt-pepper, over TLS', () => {
  let secure;
  const pepper = async (...args) => {
    const env = {
      HOME: fleet.folder,
      no_proxy: '*',
      SALTAPI_URL: `https://127.0.0.1:${secure.port}`,
      SALTAPI_EAUTH: 'sharedsecret',
      SALTAPI_USER: 'admin',
      SALTAPI_PASS: SHARED_SECRET,
    };
    return runProgram('salt-pepper', args, { env });
  };
  const returnOf = async (...args) => JSON.parse((await pepper(...args)).stdout).return;

  beforeAll(async () => {
    const [ssl_crt, ssl_key] = [fleet.path('api.crt'), fleet.path('api.key')];
    const request =
      'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=api -addext subjectAltName=IP:127.0.0.1';
    await runProgram('openssl', [...request.split(' '), '-out', ssl_crt, '-keyout', ssl_key]);
    secure = await startOtherApi('secure', { disable_ssl: undefined, ssl_crt, ssl_key });
  });

  afterAll(() => secure.stop());

  test('the certificate is the one configured, and the cookie is for TLS alone', async () => {
    const options = {
      method: 'POST',
      ca: fleet.read('api.crt'),
      agent: false,
      headers: { 'Content-Type': 'application/json' },
    };
    const request = https.request(`https://127.0.0.1:${secure.port}/login`, options).end(JSON.stringify(ADMIN));
    const [response] = await once(request, 'response');
    expect(response.resume().headers['set-cookie'][0]).toContain('; Secure');
    await expect(secure.request('/')).rejects.toThrow();
  });

  test.each([
    [['*', 'test.ping'], [{ web1: true, web2: true }]],
    [['-G', 'role:spare', 'test.arg', 'one', 'two=2'], [{ web2: { args: ['one'], kwargs: { two: 2 } } }]],
    [
      ['-L', 'web1,web2', '--batch', '1', 'test.ping'],
      [{ web1: true }, { web2: true }],
    ],
    [['--client=local_async', '-C', 'web* and not web2', 'test.ping'], [{ jid: JID, minions: ['web1'] }]],
    [['--client=runner', 'jobs.list_jobs_filter', 'count=1'], [[{ Function: 'test.ping', User: 'admin' }]]],
    [['--client=wheel', 'key.name_match', 'web2'], [{ data: { return: { minions: ['web2'] } } }]],
    [['--run-uri', '--client=runner', 'manage.up'], [['web1', 'web2']]],
  ])('%j', async (args, expected) => {
    expect(await returnOf(...args)).toMatchObject(expected);
  });

  test('--make-token keeps a token that outlasts a restart', async () => {
    await returnOf('-T', 'web1', 'test.ping');
    await secure.stop();
    await secure.start(fleet, 'secure');
    expect(await returnOf('-T', '--password=wrong', 'web1', 'test.ping')).toEqual([{ web1: true }]);
  });

  test('--fail-if-incomplete follows the job', async () => {
    const { code, stdout } = await pepper('--fail-if-incomplete', 'web*', 'test.ping');
    expect([code, stdout.trim().split('\n').sort()]).toEqual([
      0,
      ['"{Failed: []}"', '"{web1: True}"', '"{web2: True}"'],
    ]);
  });

  test('a wrong password and a forbidden call fail', async () => {
    expect(await pepper('--password=wrong', '*', 'test.ping')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Authentication denied'),
    });
    expect(await pepper('--username=guest4', '*', 'cmd.run', 'id')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('403'),
    });
  });
});

test('both daemons find nothing to say against the config', async () => {
  for (const command of ['salt-master', 'salt-api']) {
    expect((await fleet.run(command, '--check-config')).stdout).toBe('The daemon can start with this config.\n');
  }
});

test('no other command loads any of this code', () => {
  const lib = path.join(builtCommands, '../lib');
  const bundles = fs.readdirSync(lib).filter((name) => name.endsWith('.js'));
  const holding = (text) => bundles.filter((name) => fs.readFileSync(path.join(lib, name), 'utf8').includes(text));
  expect(bundles).toContain('salt.js');
  for (const ofApi of ['X-Auth-Token', 'x-hono-already-sent', 'Illegal salt length'])
    expect(holding(ofApi)).toEqual(['salt-api.js']);
  expect(holding('user-master-call')).toEqual(['salt-api.js', 'salt-master.js']);
});

test('a master that is down gives 503, and the API goes on when it is back', async () => {
  const stream = await EventStream.open(api, admin);
  const waiting = api.send(admin, '/', { ...PING, fun: 'test.sleep', arg: [50] });
  const { data } = await waitFor('the job', () => stream.events.find(({ tag }) => tag.endsWith('/new')));
  await fleet.daemon('master').stop();
  expect(faultOf(await waiting)).toMatch(new RegExp(`^503 lost the master: .*/jobs/${data.jid}$`));
  await stream.ended;
  const answers = [
    await api.send(admin, '/', PING),
    await api.send(admin, '/events'),
    await api.send(undefined, '/login', ADMIN),
  ];
  expect(answers.map(faultOf)).toEqual(answers.map(() => '503 the master is not running'));

  await fleet.startMaster();
  expect((await api.send(admin, '/keys')).body.return.minions).toEqual(['web1', 'web2']);
});

test('a token is worth nothing once its user is out of the lists', async () => {
  const token = await api.logIn('guest5');
  await fleet.daemon('master').stop();
  fleet.configure('master', 'master', { ...masterSettings, ...api.settings({ admin: EVERY_RIGHT }) });
  await fleet.startMaster();
  const answers = [
    await api.send(token, '/', PING),
    await api.send(token, '/hook/deploy/shop', { ref: 'main' }),
    await api.send(token, '/events'),
    await api.send(token, '/metrics'),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
  expect((await api.send(token, '/login')).body.return).toBe('Please log in');
});
