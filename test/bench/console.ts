import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { jidIn } from '../e2e/job-records';
import { ROLES } from '../simulator/facts';
import { Simulator } from '../simulator/simulator';
import { Api, EVERY_RIGHT } from '../support/api';
import { findChromium, launchBrowser, Visit } from '../support/browser';
import { Fleet } from '../support/fleet';
import { timesRow, type Row } from './measure';
import { SHARED_TREE, STATES } from './scale-trees';
import { secondsOf } from './usage';

const MINIONS = 5000;
const HIGHSTATE_PATIENCE_MS = 200_000;
/** A browser reports each task of over 50 ms, during which its page cannot answer a key. */
const NOTE_FREEZES = `window.freezes = [];
new PerformanceObserver((seen) => freezes.push(...seen.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' })`;

const figure = (count: number): string => count.toLocaleString('en');

/** The console in Chromium, on a real master with simulated minions. Each time ends when the right text is on the page. */
export async function webConsole(): Promise<Row[] | string> {
  if (!findChromium()) return 'it needs chromium';
  const api = await Api.create();
  const fleet = await Fleet.create({ files: SHARED_TREE.files, master: api.settings({ bench: EVERY_RIGHT }) });
  const simulator = await Simulator.start(fleet, { count: MINIONS });
  const browser = await launchBrowser();
  try {
    await fleet.startMaster();
    await api.start(fleet);
    await simulator.connect();
    const visit = await Visit.begin(browser, api);
    await visit.page.addInitScript(NOTE_FREEZES);
    await visit.logIn('bench');
    const rows = [...(await jobRows(visit, fleet)), ...(await fleetRows(visit))];
    return rows.map((row) => ({ ...row, work: `console, ${figure(MINIONS)} minions: ${row.work}` }));
  } finally {
    await browser.close();
    await simulator.stop();
    await api.stop();
    await fleet.remove();
  }
}

async function jobRows(visit: Visit, fleet: Fleet): Promise<Row[]> {
  const { page } = visit;
  const highstate = async () => jidIn(await fleet.salt('--async', '-t', '60', '*', 'state.apply'));
  const ended = (count: number) =>
    page
      .getByRole('region', { name: `${figure(count)} minions unchanged` })
      .waitFor({ timeout: HIGHSTATE_PATIENCE_MS });
  const open = (jid: string) => visit.open(`jobs/${jid}`).then(() => ended(MINIONS));

  // No page is open on the first job, so the master has read none of its returns.
  await visit.open('run');
  const unseen = await highstate();
  while ((await fleet.run('salt-run', '--out=json', 'jobs.active')).stdout.includes(unseen)) await sleep(1000);
  const printing = await secondsOf(async () => {
    const { stdout } = await fleet.run('salt-run', 'jobs.lookup_jid', unseen, '--out=fleet');
    if (!stdout.includes(`${MINIONS} unchanged`)) throw new Error(`the highstate went wrong:\n${stdout}`);
  });
  const first = await secondsOf(() => open(unseen));
  const again = await secondsOf(() => open(unseen));
  const finding = await secondsOf(() =>
    page
      .getByLabel('Find a minion')
      .fill('sim499')
      .then(() => ended(11)),
  );
  await open(await highstate());
  return [
    timesRow(`a job of ${STATES} states, first opened / --out=fleet`, [first * 1000, printing * 1000], { atMost: 1 }),
    secondsRow('that job, opened again', again, 1),
    secondsRow('finding a minion in it', finding, 0.5),
    secondsRow('longest freeze while a job fills in', await longestFreeze(page), 0.2),
  ];
}

async function fleetRows(visit: Visit): Promise<Row[]> {
  const { page } = visit;
  const opening = await secondsOf(async () => {
    await visit.open('fleet');
    await page.getByText(`${figure(MINIONS)} minions`).waitFor();
    await page.getByRole('cell', { name: 'unchanged' }).first().waitFor();
  });
  const typing = await secondsOf(async () => {
    await page.getByLabel('Target').fill('G@role:web');
    await page.getByText(`${figure(MINIONS / ROLES.length)} of ${figure(MINIONS)} minions`).waitFor();
  });
  return [
    secondsRow('the fleet, with last highstates', opening, 2),
    secondsRow("a typed target's matches", typing, 0.5),
    secondsRow('longest freeze in the fleet', await longestFreeze(page), 0.2),
  ];
}

async function longestFreeze(page: Page): Promise<number> {
  return Number(await page.evaluate('Math.max(0, ...freezes)')) / 1000;
}

function secondsRow(work: string, value: number, atMost: number): Row {
  return { work, figures: value === 0 ? 'none over 50 ms' : '', value, unit: 's', bound: { atMost } };
}
