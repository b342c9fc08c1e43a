import { join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import { detailsOf } from '../java/details.ts';
import type { Measuring } from '../runner.ts';

const JACOCO = 'org.jacoco:jacoco-maven-plugin:0.8.14';

export function measuring(suite: Suite, _folder: string, root: string): Measuring {
  const { command } = suite;
  // Goals run in the order given, and the agent must be in place before the tests.
  const at = command.findIndex((word) => /^(?:test|package|verify|install)$/.test(word));
  return {
    suite: { ...suite, command: command.toSpliced(at < 0 ? 1 : at, 0, `${JACOCO}:prepare-agent`) },
    args: [`${JACOCO}:report`, '-Djacoco.append=false'],
    reports: detailsOf(suite).modules.map(({ dir }) => join(root, dir, 'target/site/jacoco/jacoco.xml')),
    advice: "If the POM sets Surefire's argLine, start it with @{argLine}",
  };
}
