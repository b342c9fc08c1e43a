import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, type TestContext, test } from 'vitest';
import { Project } from '../support/project.ts';
import { describeWithEachTracer, describeWithPython, IS_THOROUGH, VENV_BIN } from '../support/toolchains.ts';

const TSX = join(import.meta.dirname, '..', '..', 'node_modules', '.bin', 'tsx');

function readCase(path: string) {
  const [top = '', ...parts] = readFileSync(path, 'utf8').split(/^-- (.+) --\n/m);
  const header = Object.fromEntries(
    [...top.matchAll(/^(\w+): *(.*)$/gm)].map(([, key, value]) => [key, value]),
  );
  const sides = { base: {}, head: {} };
  for (let at = 0; at < parts.length; at += 2)
    sides[parts[at].slice(0, 4)][parts[at].slice(5)] = parts[at + 1];
  const testsIn = (list = '') =>
    [...list.matchAll(/"([^"]+)"|'([^']+)'|\S+/g)].map((match) => match[1] ?? match[2] ?? match[0]);
  return { header, ...sides, breaks: testsIn(header.breaks), spares: testsIn(header.spares) };
}

async function check(path: string, { expect, onTestFinished }: TestContext, bin?: string) {
  const { header, base, head, breaks, spares } = readCase(path);
  const project = (await new Project(onTestFinished).init()).write(base);
  if (bin) project.env.PATH = `${bin}${delimiter}${project.env.PATH}`;
  if (['jest', 'vitest'].includes(header.runner)) project.linkRunners();
  if (header.tools === 'tsx')
    await project.sh(`mkdir -p node_modules/.bin && ln -s '${TSX}' node_modules/.bin/tsx`);
  await project.sh(header.setup ?? 'true');
  await project.commit();
  if (header.mode === 'traced') {
    const { passed, warnings } = await project.json('run', '--all');
    expect({ passed, warnings }).toEqual({ passed: true, warnings: [] });
  }
  await project.sh('git checkout -qb change');
  await project.write(head).sh(header.change ?? 'true');
  if (header.state !== 'uncommitted') await project.commit();

  const selection = await project.json('select');
  const isSelected = (test: string) => {
    const [path, wanted] = test.split(/::(.*)/);
    const fits = ({ file, name }) =>
      file === path && (!name || !wanted || [name, name.split('[')[0]].includes(wanted));
    return selection.mode === 'full' || selection.tests.some(fits);
  };
  expect(
    breaks.filter((test) => !isSelected(test)),
    'missed',
  ).toEqual([]);
  expect(spares.filter(isSelected), `wasted: ${JSON.stringify(selection.tests)}`).toEqual([]);
  // This proves the case itself. The runners' own tests hold their commands to a selection.
  if (!IS_THOROUGH) return;
  const { status, stdout, stderr } = await project.exec(['sh', '-c', selection.command]);
  expect(status !== 0, stdout + stderr).toBe(breaks.length > 0);
}

function casesOf(language: string, bin?: string) {
  const folder = join(import.meta.dirname, language);
  // Unless the run is thorough, the two tracers take turns.
  const isOwn = (_: string, at: number) => !bin || IS_THOROUGH || at % 2 === Number(bin === VENV_BIN);
  for (const name of readdirSync(folder).filter(isOwn)) {
    test.concurrent(name.replace('.case', ''), (context) => check(join(folder, name), context, bin));
  }
}

describeWithPython('Python cases', () => casesOf('python'));
describe('JavaScript cases', () => casesOf('js'));
describeWithEachTracer('traced Python cases', (bin) => casesOf('python-traced', bin));
describe('traced JavaScript cases', () => casesOf('js-traced'));
