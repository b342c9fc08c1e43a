import type { Runner } from '../runner.ts';

/** A runner that only the config names. It always runs whole, and its results are those of its JUnit reports. */
export const command: Runner = {
  name: 'command',
  findSuites: async ({ overrides }) =>
    overrides
      .filter(({ name, enabled }) => name === 'command' && enabled)
      .map(({ dir, command = '', reports = [] }) => ({
        runner: 'command',
        language: 'other',
        dir,
        command: ['sh', '-c', command],
        env: {},
        groups: [],
        configFiles: [],
        toolPackages: [],
        doubt: `thresher cannot tell which tests \`${command}\` runs`,
        isOpaque: true,
        details: reports,
      })),
  commands: (suite) => [suite.command],
  reportPaths: async (suite, root) => (await import('./run.ts')).reportPaths(suite, root),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
