import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { CHROMIUM, launchChromium } from '../../bench/browser.ts';
import { cliPath, type Project } from '../support/project.ts';
import { describeWith, NODE_MODULES } from '../support/toolchains.ts';

const AXE = readFileSync(join(NODE_MODULES, 'axe-core', 'axe.min.js'), 'utf8');

/** Starts `ui` or `server start` from the build, until the test ends. */
export async function serving(project: Project, args: string[], env = {}) {
  const child = spawn(process.execPath, [cliPath(), ...args, '--port', '0', '--json'], {
    cwd: project.root,
    env: { ...project.env, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(child, 'exit');
  onTestFinished(async () => void (child.kill() && (await ended)));
  return JSON.parse((await once(child.stdout, 'data')).toString());
}

export function describeWithBrowser(
  title: string,
  body: (open: (options?: object) => Promise<Visit>) => void,
) {
  return describeWith('Chromium', CHROMIUM !== undefined, title, () => {
    let browser: ReturnType<typeof launchChromium> | undefined;
    afterAll(async () => (await browser)?.close());
    body(async (options) => {
      browser ??= launchChromium();
      return visitIn(await (await browser).newContext(options));
    });
  });
}

export type Visit = Awaited<ReturnType<typeof visitIn>>;

async function visitIn(context) {
  onTestFinished(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const errors: string[] = [];
  const origins = new Set<string>();
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  return {
    page,
    errors,
    /** Waits for these texts, and holds the page to all that every view must keep. */
    async shows(...texts: (string | RegExp)[]) {
      const main = page.locator('main');
      for (const text of texts)
        await expect
          .poll(async () => (await main.innerText()).replaceAll('::\n', '::'), { timeout: 60_000 })
          .toMatch(text);
      await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
      await page.evaluate(`window.axe || (() => { ${AXE} })()`);
      const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect({
        serious: serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        errors,
        origins: origins.size,
        markup: await main.locator('img, script, b').count(),
        overflow: await page.evaluate('document.documentElement.scrollWidth - innerWidth > 0'),
      }).toEqual({ serious: [], errors: [], origins: 1, markup: 0, overflow: false });
    },
    follow: (name: string | RegExp) => page.getByRole('link', { name }).first().click(),
    press: (name: string) => page.getByRole('button', { name, exact: true }).first().click(),
  };
}
