import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { SCHEMA_VERSION } from '../../src/store/tables.ts';
import { Project } from '../support/project.ts';
import { open, readAll } from './formats/sample.ts';
import { result, run } from './runs.ts';

const FOLDER = join(import.meta.dirname, 'formats');
const SAMPLES = readdirSync(FOLDER).flatMap((name) => /^(.*)\.db\.gz$/.exec(name)?.[1] ?? []);

test("today's format has its samples", () => {
  expect(SAMPLES).toEqual(expect.arrayContaining([`local-${SCHEMA_VERSION}`, `server-${SCHEMA_VERSION}`]));
});

test.each(SAMPLES)('%s opens whole, and takes another run', async (name) => {
  const { root } = new Project().write({ db: gunzipSync(readFileSync(join(FOLDER, `${name}.db.gz`))) });
  const database = await open(name.split('-')[0], join(root, 'db'));
  onTestFinished(() => database.store.close());
  expect(await readAll(database)).toMatchObject(
    JSON.parse(readFileSync(join(FOLDER, `${name}.json`), 'utf8')),
  );
  expect(await database.store.saveRun(run(0, [result('a.py::x', 'passed')]))).toEqual({
    id: 4,
    created: true,
  });
});
