// A reporter for `playwright test --list`.
import type { Listing } from '../../src/runners/playwright/config.ts';
import type { Config, Suite, TestError } from './api.ts';

import fs = require('node:fs');
import path = require('node:path');

const listing: Listing = { shared: [], projects: [], errors: [] };

class Lister {
  onBegin({ configFile, globalSetup, globalTeardown }: Config, root: Suite): void {
    listing.shared = [configFile, globalSetup, globalTeardown].flatMap((file) => file ?? []);
    listing.projects = root.suites.map((suite) => {
      const { testDir, dependencies = [], teardown } = suite.project();
      const tests = suite.suites.flatMap(({ location }) => location?.file ?? []);
      return { name: suite.title, testDir, tests, needs: dependencies.concat(teardown ?? []) };
    });
  }

  onError({ message, value }: TestError): void {
    listing.errors.push(message ?? value ?? 'unknown error');
  }

  onEnd(): void {
    fs.writeFileSync(path.join(__dirname, 'answer.json'), JSON.stringify(listing));
  }
}

export = Lister;
