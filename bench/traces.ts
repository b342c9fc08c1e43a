// How storing, loading and selecting from traces grow with the number of tests, which pytest really runs.
import { rmSync } from 'node:fs';
import { median } from '../src/model/collections.ts';
import { generate, TEMPLATES, type Template, write } from './generated.ts';
import { printHeader, printRow, timeWithMemory } from './measure.ts';

const SIZES = [20_000, 200_000];
const TESTS_PER_FILE = 200;

const python = TEMPLATES.python as Template;
/** Every other test reaches the core, through a chain of up to 50 functions. */
const template: Template = {
  ...python,
  settings: { 'pytest.ini': '[pytest]\npythonpath = .\naddopts = -qq\n', '.gitignore': '__pycache__\n' },
  files: (folder, module, previous) => [
    python.files(folder, module, previous)[0] as [string, string],
    [
      `tests/${folder}/test_m${module}.py`,
      `import pytest\nfrom ${folder} import m${module}\n\n\n@pytest.mark.parametrize("case", range(${TESTS_PER_FILE}))\ndef test_it(case):\n    assert case % 2 or m${module}.f0()\n`,
    ],
  ],
};

printHeader('Tests', 'Selected', 'run --all, MB', 'select, ms', 'select, MB');
const [small = [], large = []] = SIZES.map((size) => {
  const root = generate(template, (2 * size) / TESTS_PER_FILE);
  const recording = timeWithMemory(['run', '--all'], root);
  write(root, template.core(2));
  const [first, ...selections] = [0, 1, 2, 3].map(() =>
    timeWithMemory(['select', '--json', '--base', 'HEAD'], root),
  );
  rmSync(root, { recursive: true });
  const { tests }: { tests: { evidence: string }[] } = JSON.parse(first?.stdout ?? '');
  const traced = tests.filter(({ evidence }) => evidence === 'trace').length;
  if (traced !== size / 2) throw new Error(`Traces selected ${traced} tests, and not ${size / 2}.`);
  const figures = [
    recording.megabytes,
    median(selections.map(({ ms }) => ms)) ?? Number.NaN,
    median(selections.map(({ megabytes }) => megabytes)) ?? Number.NaN,
  ];
  printRow(size, traced, ...figures);
  return figures;
});
printRow('× 10', '', ...large.map((figure, index) => `× ${(figure / (small[index] ?? 1)).toFixed(1)}`));
