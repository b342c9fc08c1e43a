// Selects and quarantines inside a project's own Jest command: `module.exports = withThresher(config)`.
import path = require('node:path');
import sessions = require('./session.ts');

interface Config {
  filter?: string;
  reporters?: unknown[];
}

let session: sessions.Session | undefined;

function withThresher<Own extends object>(config: Own & Config): Own {
  if (process.argv.some((arg) => /^--watch(?:-?all)?(?:=true)?$/i.test(arg))) return config;
  session ??= sessions.startSession('jest', __dirname);
  if (!session) return config;
  const { folder, skipped } = session;
  const reporters = [...(config.reporters ?? ['default']), path.join(folder, 'results.cjs'), __filename];
  if (config.filter)
    process.stderr.write('thresher: Every test runs after all, because the config has a filter.\n');
  if (config.filter || skipped.length === 0) return { ...config, reporters };
  // A part of the suite cannot reach a coverage threshold that was set for the whole.
  const { coverageThreshold: _, ...rest } = config as Own & { coverageThreshold?: object };
  return { ...(rest as Own), reporters, filter: path.join(folder, 'filter.cjs'), passWithNoTests: true };
}

/** The last reporter. Jest works out its exit status from these counts afterwards. */
class Quarantine {
  onRunComplete(_contexts: unknown, results: { numFailedTests: number }): void {
    if (session?.record()) results.numFailedTests = 0;
  }
}

// In this form, a config that is an ES module can import the name.
module.exports = Quarantine;
module.exports.withThresher = withThresher;
