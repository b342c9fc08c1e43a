// How the time and memory of `select` grow with the repository, for an edit that reaches every test.
import { rmSync } from 'node:fs';
import { median } from '../src/model/collections.ts';
import { generate, TEMPLATES, write } from './generated.ts';
import { printHeader, printRow, timeWithMemory } from './measure.ts';

const SIZES = [5_000, 50_000];

printHeader('Language', 'Files', 'Cold, ms', 'Cold, MB', 'Warm, ms', 'Warm, MB');
for (const [language, template] of Object.entries(TEMPLATES)) {
  const [small = [], large = []] = SIZES.map((size) => {
    const root = generate(template, size);
    write(root, template.core(2));
    const [cold, ...warm] = [0, 1, 2, 3].map(() =>
      timeWithMemory(['select', '--json', '--base', 'HEAD'], root),
    );
    rmSync(root, { recursive: true });
    const { mode, tests } = JSON.parse(cold?.stdout ?? '');
    if (!cold || mode !== 'selective' || tests.length !== size / 2)
      throw new Error(`The graph did not select all ${size / 2} tests.`);
    const figures = [
      cold.ms,
      cold.megabytes,
      median(warm.map(({ ms }) => ms)) ?? Number.NaN,
      median(warm.map(({ megabytes }) => megabytes)) ?? Number.NaN,
    ];
    printRow(language, size, ...figures);
    return figures;
  });
  printRow(
    language,
    '× 10',
    ...large.map((figure, index) => `× ${(figure / (small[index] ?? 1)).toFixed(1)}`),
  );
}
