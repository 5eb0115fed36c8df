import fs from 'node:fs';
import path from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { SHARED_SECRET, type Api } from './api';

const PATIENCE_MS = 30_000;
/** Playwright's own flags stop most of Chromium's traffic. With this it can look up no host at all. */
const FLAGS = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

export function findChromium(): string | undefined {
  const places = (process.env.PATH ?? '').split(':').map((folder) => path.join(folder, 'chromium'));
  return places.find((place) => fs.existsSync(place));
}

export async function launchBrowser(): Promise<Browser> {
  // It is large, and the benchmark's other sections have no use for it.
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

/** One person's browser. It notes what no page of the console may ever do. */
export class Visit {
  /** Uncaught errors, breaches of the content security policy, and requests to another host. */
  readonly misdeeds: string[] = [];

  private constructor(
    readonly page: Page,
    private readonly api: Api,
  ) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', ({ message }) => this.misdeeds.push(message));
    page.on(
      'console',
      (message) => /Content.Security.Policy/i.test(message.text()) && this.misdeeds.push(message.text()),
    );
    page.on('request', (request) => request.url().startsWith(`${api.url}/`) || this.misdeeds.push(request.url()));
  }

  static async begin(browser: Browser, api: Api): Promise<Visit> {
    return new Visit(await browser.newPage({ viewport: { width: 1280, height: 800 } }), api);
  }

  /** `address` is what follows `/console/`. */
  async open(address: string): Promise<void> {
    await this.page.goto(`${this.api.url}/console/${address}`);
  }

  async submitLogin(user: string, password = SHARED_SECRET): Promise<void> {
    await this.page.getByLabel('User').fill(user);
    await this.page.getByLabel('Password').fill(password);
    await this.page.keyboard.press('Enter');
  }

  async logIn(user: string): Promise<void> {
    await this.open('');
    await this.submitLogin(user);
    await this.page.getByRole('button', { name: 'Log out' }).waitFor();
  }
}
