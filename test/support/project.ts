import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, inject, onTestFinished } from 'vitest';
import { NODE_MODULES, VENV_BIN } from './toolchains.ts';

/** File contents by path. An object is written as JSON, and null deletes the file. */
export type Files = Record<string, string | Uint8Array | object | null>;

export interface Finished {
  status: number;
  stdout: string;
  stderr: string;
}

// Reading extra certificates triples the time that Node takes to start, and no Node here goes online.
const OUTSIDE_INFLUENCE =
  /^(?:THRESHER_|GIT_|GITHUB_|GITLAB_|CI$|CI_|VITEST|NODE_(?:ENV|OPTIONS|TEST|EXTRA_CA)|VIRTUAL_ENV|PYTEST_|PYTHONPATH|FORCE_COLOR|npm_)/;

const SHORT_LIVED_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

export const TEST_ENV: Record<string, string | undefined> = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTSIDE_INFLUENCE.test(name))),
  PATH: `${VENV_BIN}${delimiter}${process.env.PATH}`,
  NO_COLOR: '1',
  MAVEN_OPTS: `${SHORT_LIVED_JVM} ${process.env.MAVEN_OPTS ?? ''}`,
  GRADLE_OPTS: `${SHORT_LIVED_JVM} "-Dorg.gradle.jvmargs=${SHORT_LIVED_JVM}" ${process.env.GRADLE_OPTS ?? ''}`,
  PYTHONDONTWRITEBYTECODE: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export function cliPath() {
  return join(inject('distDir'), 'cli.js');
}

/** A temporary folder that is removed when the test ends. */
export class Project {
  readonly root: string;
  env = { ...TEST_ENV };

  constructor(onFinished: (cleanUp: () => void) => void = onTestFinished) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'thresher-test-')));
    onFinished(() => rmSync(this.root, { recursive: true, force: true }));
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.root, name);
      if (content === null) {
        rmSync(path, { recursive: true });
        continue;
      }
      mkdirSync(dirname(path), { recursive: true });
      const isData = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(path, isData ? content : JSON.stringify(content, null, 2));
    }
    return this;
  }

  /** Makes the real Jest, Vitest, ts-jest and Playwright look installed here. */
  linkRunners() {
    const packages = ['jest', 'vitest', 'typescript', 'ts-jest', '@playwright', '@vitest'];
    mkdirSync(join(this.root, 'node_modules', '.bin'), { recursive: true });
    for (const name of [...packages, '.bin/jest', '.bin/vitest', '.bin/playwright']) {
      symlinkSync(join(NODE_MODULES, name), join(this.root, 'node_modules', name));
    }
    return this;
  }

  exec([program = '', ...args]: string[], dir = ''): Promise<Finished> {
    const options = { cwd: join(this.root, dir), env: this.env, maxBuffer: 1 << 28 };
    return new Promise((resolve) => {
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ status: error ? Number(error.code) || 1 : 0, stdout, stderr }),
      ).stdin?.end();
    });
  }

  /** Runs a shell line that must succeed, and returns its output. */
  async sh(line: string) {
    const { status, stdout, stderr } = await this.exec(['sh', '-c', line]);
    if (status !== 0) throw new Error(`\`${line}\` exited ${status}: ${stdout}${stderr}`);
    return stdout;
  }

  async init() {
    await this.sh('git init -q -b main && echo node_modules >> .git/info/exclude');
    return this;
  }

  async commit(files: Files = {}) {
    await this.write(files).sh('git add -A && git commit -q --allow-empty -m change');
    return this;
  }

  thresher(...args: string[]) {
    return this.exec([process.execPath, cliPath(), ...args]);
  }

  /** The `--json` output of a command. */
  async json(command: string, ...args: string[]) {
    const { stdout, stderr } = await this.thresher(command, '--json', ...args);
    if (!stdout) throw new Error(`thresher ${command} printed nothing: ${stderr}`);
    return JSON.parse(stdout);
  }
}

/** A git repository whose `main` holds these files. */
export async function repository(files: Files) {
  return (await new Project().init()).commit(files);
}

/** The same for all the tests of a file or group, which then run one after another. */
export function sharedRepository(files: Files) {
  let project: Project;
  beforeAll(async () => {
    const cleanUps: (() => void)[] = [];
    project = await (await new Project((cleanUp) => cleanUps.push(cleanUp)).init()).commit(files);
    return cleanUps[0];
  });
  return () => project;
}
