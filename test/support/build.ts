import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    distDir: string;
  }
}

/** Builds afresh for each test run, so no test can meet a stale build, or one that is being replaced. */
export default function build(project: TestProject) {
  const cache = join(project.config.root, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'thresher-'));
  const distDir = join(folder, 'dist');
  execFileSync(process.execPath, ['scripts/build.mjs', distDir], { stdio: 'inherit' });
  copyFileSync('package.json', join(folder, 'package.json'));
  project.provide('distDir', distDir);
  return () => rmSync(folder, { recursive: true, force: true });
}
