import { type Files, type Project, repository } from '../support/project.ts';

export const TESTS = 'tests/test_maths.py';

export const maths = ({ double = 'number * 2', half = 'number / 2' } = {}) => ({
  'maths.py': `def double(number):\n    return ${double}\n\n\ndef half(number):\n    return ${half}\n`,
});

export const testsOfMaths = (more = '') => ({
  [TESTS]: `from maths import double, half


def test_double():
    assert double(2) == 4


def test_half():
    assert half(2) == 1

${more}`,
});

/** Two functions with a test each, on `main`, where everything has run once. */
export async function tracedMaths(files: Files = {}, ...args: string[]) {
  const project = await repository({
    'pytest.ini': '[pytest]\npythonpath = .\n',
    ...maths(),
    ...testsOfMaths(),
    ...files,
  });
  await project.thresher('run', '--all', ...args);
  return project;
}

/** The names of the selected tests; the file where it runs whole; 'full' where no selection was made. */
export async function chosen(project: Project, ...args: string[]) {
  const { mode, tests, error } = await project.json('select', ...args);
  if (error) throw new Error(error.message);
  return mode === 'full' ? mode : tests.map(({ file, name }) => name ?? file).sort();
}
