import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // The default leaves a core idle, and much of the time is spent waiting for other programs.
    maxWorkers: availableParallelism() + 2,
    // Most tests start git and a real runner, several times, on machines that may be busy.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
