import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import type * as Playwright from '../test/toolchains/node_modules/playwright-core/index.js';

const { chromium } = createRequire(import.meta.url)(
  '../test/toolchains/node_modules/playwright-core',
) as typeof Playwright;

/** The machine's own, or else the one that Playwright has installed. */
export const CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .concat(chromium.executablePath())
  .find(existsSync);

export function launchChromium(): Promise<Playwright.Browser> {
  return chromium.launch({ executablePath: CHROMIUM });
}
