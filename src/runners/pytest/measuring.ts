import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import type { Measuring } from '../runner.ts';
import { detailsOf } from './details.ts';

const ADVICE = 'Install pytest-cov or coverage where pytest is';

/** pytest-cov is preferred, since it follows xdist's workers. */
export function measuring(given: Suite, folder: string): Measuring {
  const { command, interpreter, sitePackages = [] } = given;
  const report = join(folder, 'coverage.json');
  // A data file is no report, so its name starts with a dot.
  const suite = { ...given, env: { ...given.env, COVERAGE_FILE: join(folder, '.coverage') } };
  const has = (name: string): boolean => sitePackages.some((site) => existsSync(join(site, name)));
  if (has('pytest_cov') || !has('coverage') || !interpreter) {
    const sources = detailsOf(given).measuresCoverage ? [] : ['--cov'];
    return { suite, args: [...sources, `--cov-report=json:${report}`, '--cov-fail-under=0'], advice: ADVICE };
  }
  const tool = [interpreter, '-m', 'coverage'];
  const options = command.slice(command.findIndex((word) => /(?:^|[\\/])pytest(?:\.exe)?$/.test(word)) + 1);
  return {
    suite: { ...suite, command: [...tool, 'run', '--parallel-mode', '-m', 'pytest', ...options] },
    args: [],
    afterwards: [
      [...tool, 'combine', '--quiet'],
      [...tool, 'json', '--quiet', '--ignore-errors', '-o', report],
    ],
    advice: ADVICE,
  };
}
