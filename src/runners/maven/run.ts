import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import { detailsOf, pathOfClass } from '../java/details.ts';
import { runBuild, skippedClasses } from '../java/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { commandFor, type MavenDetails } from './commands.ts';

const LOST_FORK = /ERROR.*(?:forked VM terminated|(?:error|timeout).* in the fork|Crashed tests:)/;
const FAILURES = /ERROR.*There (?:are|were) test failures/;

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { files, builds = [], args } = request;
  return runBuild(suite, request, (agent) => {
    const given = suite.env.JAVA_TOOL_OPTIONS ?? process.env.JAVA_TOOL_OPTIONS;
    return {
      argv: [
        ...commandFor(suite, files, builds),
        carryingOn([...suite.command, ...args]),
        ...excluding(suite, request),
        ...args,
      ],
      // A POM's own argLine would override one on the command line.
      env: agent && { JAVA_TOOL_OPTIONS: [`"${agent.option}"`, given ?? []].flat().join(' ') },
      judge: (line) => (LOST_FORK.test(line) ? 'stopped' : FAILURES.test(line) ? 'failed' : undefined),
    };
  });
}

/** One failure must not keep the later modules' tests from running, nor may a module whose tests failed be published. */
export function carryingOn(words: readonly string[]): string {
  const publishes = words.some((word) => /^(?:install|deploy)(?::|$)/.test(word));
  return publishes ? '--fail-at-end' : '-Dmaven.test.failure.ignore=true';
}

/** Unlike `-Dtest`, this adds to the POM's own filters. */
function excluding(suite: Suite, { files = [], scratchDir }: RunRequest): string[] {
  const { tests, hasExcludes } = detailsOf<MavenDetails>(suite);
  // A pattern fits any class whose path ends in it, in any module.
  const endings = new Set(
    files
      .flatMap((file) => tests[file]?.classes ?? [])
      .flatMap((name) => name.split('.').map((_, at, parts) => parts.slice(at).join('.'))),
  );
  const skipped = skippedClasses(suite, files.length > 0 ? files : undefined).filter(
    ({ name }) => !endings.has(name),
  );
  if (skipped.length === 0) return [];
  // Surefire's own default, which any list replaces.
  const patterns = [
    ...(hasExcludes ? [] : ['**/*$*']),
    ...skipped.map(({ name }) => `${pathOfClass(name)}.java`),
  ];
  const path = join(scratchDir, 'excludes');
  writeFileSync(path, patterns.join('\n'));
  return [`-Dsurefire.excludesFile=${path}`];
}
