import { Hold } from '../e2e/hold';
import { jidIn } from '../e2e/job-records';
import { Api, EVERY_RIGHT } from '../support/api';
import { launchBrowser, Visit } from '../support/browser';
import { Fleet } from '../support/fleet';
import { describeNeeding } from '../support/needs';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import { appState, FILES, MARKUP, SECRET } from './tree';

const NEXT_ASKING_MS = 3000;

describeNeeding(['chromium'], 'the console in a browser', () => {
  let api, fleet, browser, visit, page;
  beforeAll(async () => {
    api = await Api.create();
    const users = { ada: EVERY_RIGHT, reader: ['@console', { 'web*': ['@view'] }] };
    const master = { ...api.settings(users), auto_accept: false, secret_pillar: ['token'] };
    fleet = await Fleet.create({ files: FILES, master });
    [browser] = await Promise.all([launchBrowser(), fleet.startMaster(), api.start(fleet)]);
    visit = await Visit.begin(browser, api);
    ({ page } = visit);
  });
  afterEach(() => expect(visit.misdeeds.splice(0)).toEqual([]));
  afterAll(async () => {
    await Promise.all([browser?.close(), api.stop()]);
    await fleet.remove();
  });

  const start = async (...args) => jidIn(await fleet.salt('--show-jid', ...args));
  const shows = (text, within = page) => within.getByText(text).first().waitFor();
  const button = (name) => page.getByRole('button', { name, exact: true });
  const link = (name) => page.getByRole('link', { name });
  const region = (name) => page.getByRole('region', { name });
  const column = (number) => page.locator(`tbody td:nth-child(${number})`).allInnerTexts();
  const configs = () => ['web1', 'web2', 'db1'].map((id) => fleet.read(`${id}/app/app.conf`));

  async function dryRun(target) {
    await link('Run').first().click();
    await page.getByLabel('Target').fill(target);
    await page.keyboard.press('Enter');
    await shows('The plan is ready.');
  }

  test('a login refuses a wrong password, and then shows the view that was asked for', async () => {
    await visit.open('jobs');
    await visit.submitLogin('ada', 'wrong');
    await page.getByRole('alert').waitFor();
    await visit.submitLogin('ada');
    await shows('No jobs yet');
    await link('Fleet').click();
    await shows('No minions yet');
  });

  test('keys are accepted by their fingerprints', async () => {
    const grains = { web1: { role: 'web', note: MARKUP }, web2: { role: 'web' }, db1: { role: 'db' } };
    for (const id of Object.keys(grains)) {
      fleet.configureMinion(id, { grains: grains[id] });
      fleet.launch(id);
    }
    await waitFor('the keys', () =>
      Object.keys(grains).every((id) => fleet.daemon(id).stderr.includes('not yet accepted')),
    );
    await link('its key').click();
    await button('Accept 3 pending…').click();
    const { stdout } = await fleet.saltCall('web1', '--local', '--out=json', 'key.finger');
    expect(await page.getByRole('dialog').innerText()).toContain(JSON.parse(stdout).local);
    await button('Accept 3 keys').click();
    await shows('Accepted 3 keys');
    for (const id of Object.keys(grains)) await fleet.waitForMinion(id);
  });

  test('a key is rejected and deleted, but not one that has changed since it was shown', async () => {
    const played = new PlayedMinions(fleet);
    await played.dial('stray');
    await visit.open('keys?search=stray');
    await button('Accept stray').click();
    await fleet.run('salt-key', '-y', '-d', 'stray');
    await played.dial('stray');
    played.hangUp();
    await button('Accept 1 key').click();
    await shows('has changed since it was shown');
    await page.keyboard.press('Escape');

    await page.reload();
    await button('Reject stray').click();
    await button('Reject 1 key').click();
    await page.getByRole('cell', { name: 'rejected' }).waitFor();
    await button('Delete stray').click();
    await button('Delete 1 key').click();
    await shows('No key matches');
    expect(Object.values(await fleet.json('salt-key', '-L')).flat()).toEqual(['db1', 'web1', 'web2']);
  });

  test('the fleet follows a target as it is typed, and keeps it in the address', async () => {
    await link('Fleet').click();
    await shows('3 minions');
    await page.keyboard.press('/');
    await page.keyboard.type('G@role:web and not');
    await shows('^');
    await page.keyboard.type(' web2');
    await shows('1 of 3 minions');
    await page.reload();
    await shows('1 of 3 minions');
    expect([await column(1), await column(2)]).toEqual([['web1'], ['connected']]);
  });

  test('the fleet does not say that no highstate failed before it knows', async () => {
    const held = [];
    await page.route(`${api.url}/`, (route) =>
      route.request().postData().includes('console.highstates') ? held.push(route) : route.continue(),
    );
    await visit.open('fleet?show=failed');
    await link('All 3').waitFor();
    expect([await link('Highstate failed').innerText(), await page.locator('.empty').count()]).toEqual([
      'Highstate failed',
      0,
    ]);
    await held[0].continue();
    await link('Highstate failed 0').waitFor();
    await shows('No minion is in this state');
    await page.unrouteAll();
  });

  test('a dry run is reviewed in groups, and one button applies its plan', async () => {
    await fleet.salt('*', 'state.apply');
    fleet.write({ 'salt/app.sls': appState(8080) });
    await dryRun('*');
    const groups = await page.locator('.group').evaluateAll((all) => all.map((each) => each.ariaLabel));
    expect(groups).toEqual(['1 minion would fail', '2 minions would change']);
    const changing = region('2 minions would change');
    const lines = ['del', 'ins'].map((tag) => changing.locator(tag).allInnerTexts());
    expect(await Promise.all(lines)).toEqual([['-listen 80'], ['+listen 8080']]);
    expect(configs()).toEqual(['listen 80\n', 'listen 80\n', 'listen 80\n']);

    await button('Apply to 2 minions').dblclick();
    await region('2 minions changed').waitFor();
    expect(configs()).toEqual(['listen 8080\n', 'listen 8080\n', 'listen 80\n']);
    await page.goBack();
    await shows('This plan has been used.');
    await link('Jobs').first().click();
    await page.getByLabel('Search jobs').fill('plan= ada');
    await waitFor('one job', async () => (await column(3)).join() === '2 changed');
  });

  test('a plan that has gone stale changes nothing, and says why', async () => {
    fleet.write({ 'salt/app.sls': appState(1) });
    await dryRun('web1');
    fleet.write({ 'salt/app.sls': appState(2) });
    await button('Apply to 1 minion').click();
    await shows('The plan is stale', region('1 minion failed'));
    expect(configs()[0]).toBe('listen 8080\n');
  });

  test('nothing that is typed into the form makes the run a real one', async () => {
    await visit.open('run?target=web1');
    await page.getByLabel('States').fill('test=False');
    await button('Start the dry run').click();
    await shows('hold no =');
    expect(configs()[0]).toBe('listen 8080\n');
  });

  test('a job fills in as its minions return', async () => {
    const hold = new Hold(fleet, 'hold');
    const command = `if [ {{ grains.id }} = db1 ]; then ${hold.command}; exit 3; fi`;
    await visit.open(`jobs/${jidIn(await fleet.salt('--async', '*', 'cmd.run', command, 'template=jinja'))}`);
    await region('2 minions returned').waitFor();
    await region('1 minion running').waitFor();
    hold.release();
    await shows('released', region('1 minion failed'));
    expect(await page.locator('.group').first().getAttribute('aria-label')).toBe('1 minion failed');
  });

  test("a run's timeline and graph work from the keyboard", async () => {
    await visit.open(`jobs/${await start('web1', 'state.apply', 'wired')}/web1`);
    const panel = region('The selected state');
    const selected = (id) => panel.getByRole('heading', { name: id, exact: true }).waitFor();
    await selected('caller');
    expect(await panel.getByRole('list', { name: 'Depends on' }).getByRole('link').allInnerTexts()).toEqual([
      ' one',
      ' two',
    ]);
    await page.getByRole('listbox').press('ArrowDown');
    await selected('inner');
    expect(await page.getByRole('option', { selected: true }).innerText()).toContain('delayed');
    await shows('wired.sls:8', panel);

    await link('Graph').press('Enter');
    const graph = page.getByRole('listbox', { name: 'Requisite graph' });
    const top = async (name) => (await graph.getByRole('option', { name }).boundingBox()).y;
    expect(await top('inner')).toBeGreaterThan(await top('caller'));
    await graph.press('End');
    await selected('listener_service');
    await graph.press('ArrowUp');
    await shows('private changed mode', panel);
    expect(await page.content()).not.toContain(SECRET);
  });

  test('an orchestration leads to the jobs of its steps, and says that it has no outline', async () => {
    await fleet.run('salt-run', 'state.orchestrate', 'rollout');
    await visit.open('jobs');
    await link('runner.state.orchestrate').click();
    await page.locator('.group').getByRole('link').click();
    await shows('This return does not say what its states required');
    await region('The selected state').getByRole('link').click();
    await region('1 minion returned').waitFor();
  });

  test("a minion's text stays text in every view", async () => {
    const jid = await start('web1', 'state.apply', 'markup', `pillar={note: '${MARKUP}'}`);
    for (const address of ['fleet/web1', 'jobs', `jobs/${jid}`, `jobs/${jid}/web1?tab=graph`, `jobs/${jid}/web1`]) {
      await visit.open(address);
      await page.locator('.card').getByText(MARKUP).locator('visible=true').first().waitFor();
      expect(await page.locator('main img, main script, [style]').count()).toBe(0);
    }
    await shows('\\u202egpj.exe');
  });

  test('an address that names nothing says so', async () => {
    const missing = {
      'jobs/1': 'No such job',
      'jobs/1/web1': 'No such run',
      'fleet/a%3Fb': 'No such minion',
      other: 'no such page',
    };
    for (const [address, text] of Object.entries(missing)) await visit.open(address).then(() => shows(text));
  });

  test('a view outlasts its master, and the end of a session', async () => {
    await page.clock.install();
    await visit.open('jobs?search=markup');
    await link('markup').waitFor();
    await fleet.daemon('master').stop();
    await page.clock.fastForward(NEXT_ASKING_MS);
    await shows('may be out of date', page.getByRole('alert'));
    await fleet.startMaster();
    await page.clock.fastForward(NEXT_ASKING_MS);
    await page.getByRole('alert').waitFor({ state: 'detached' });

    await page.context().clearCookies();
    await page.getByLabel('Search jobs').fill('wired');
    await shows('Your session has ended');
    await visit.submitLogin('ada');
    await link('wired').waitFor();
  });

  test('a user sees and does only what their access list allows', async () => {
    await button('Log out').click();
    await visit.submitLogin('reader');
    await link('Fleet').click();
    await shows('2 minions');
    expect(await column(1)).toEqual(['web1', 'web2']);
    await link('Dry run…').click();
    await button('Start the dry run').click();
    await shows('Not permitted: reader may not call state.apply');
    await page.getByLabel('Target').fill('I@token:h*');
    await shows('Not permitted: reader may not use a wildcard');
    expect(await page.getByLabel('Target').getAttribute('aria-invalid')).not.toBe('true');
    await link('Keys').click();
    await shows('Not permitted: reader may not call the wheel function key.finger without a right such as @key');
  });
});
