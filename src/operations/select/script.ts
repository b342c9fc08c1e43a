// A selection as a shell script of the runners' own commands.
import { isAbsolute, posix } from 'node:path';
import { relativeTo } from '../../model/paths.ts';
import { filesToRun, needsRunning, type Selection } from '../../model/selection.ts';
import { runnerOf } from '../../runners/index.ts';
import { shellQuote } from '../../system/shell.ts';

const NOTHING = 'true';
const BUDGET_NOTICE = /^echo '[^']*' >&2; /;

/**
 * Safe under `eval` too: it neither exits nor changes the shell's folder.
 * @param junitDir absolute, or from `here`
 */
export function scriptFor({ suites }: Selection, here: string, leftOut = 0, junitDir?: string): string {
  let reports = 0;
  const lines = suites.filter(needsRunning).flatMap((part) => {
    const { suite } = part;
    const runner = runnerOf(suite);
    const files = filesToRun(part);
    const variables = Object.entries(suite.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
    const folder = relativeTo(here, suite.dir).replace(/^(?!\.\.?(?:\/|$))/, './');
    const dir =
      junitDir && !isAbsolute(junitDir) ? relativeTo(suite.dir, posix.join(here, junitDir)) : junitDir;
    return runner.commands(suite, files, part.parts, part.builds).map((argv) => {
      const reporting = (dir && runner.reportingTo?.(`${dir}/${++reports}.xml`)) || [];
      const command = [...variables, ...[...argv, ...reporting].map(shellQuote)].join(' ');
      const placed = folder === '.' ? command : `(cd ${shellQuote(folder)} && ${command})`;
      return files && runner.emptyStatus ? `${placed} || test $? = ${runner.emptyStatus}` : placed;
    });
  });
  const notice =
    leftOut > 0 ? `echo 'thresher: a budget leaves out ${leftOut} selected tests or files.' >&2; ` : '';
  if (lines.length <= 1) return notice + (lines[0] ?? NOTHING);
  return notice + ['failed=0', ...lines.map((line) => `${line} || failed=1`), 'test $failed = 0'].join('\n');
}

export function startsNoRunner(script: string): boolean {
  return script.replace(BUDGET_NOTICE, '') === NOTHING;
}
