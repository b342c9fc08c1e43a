import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { shop, source } from '../support/shop.ts';

/** Every change to parser.js gets a fix a little later. Those to the other files add as many lines, and get none. */
async function withHistory(rounds: number) {
  const project = await new Project().init();
  const lines = new Map(['parser', 'colours', 'icons'].map((name) => [`src/${name}.js`, ['// start']]));
  let [stream, time] = ['', Math.floor(Date.now() / 1000) - 3600];
  const commit = (message: string) => {
    time++;
    stream += `commit refs/heads/main\ncommitter test <test@example.com> ${time} +0000\ndata ${message.length}\n${message}\n`;
    for (const [path, own] of lines) stream += `M 644 inline ${path}\ndata <<END\n${own.join('\n')}\nEND\n`;
  };
  commit('Start');
  for (let round = 0; round < rounds; round++) {
    for (const own of lines.values()) {
      own.push(`export const a${round} = 1;`, `export const b${round} = 1;`);
      commit('Add more');
    }
    lines.get('src/parser.js')?.splice(-1, 1, `export const b${round} = 2;`);
    commit('Fix a wrong value');
  }
  await project
    .write({ '.git/stream': stream })
    .sh('git fast-import --quiet < .git/stream && git reset -q --hard');
  return project;
}

test('learns from fixes which file goes wrong, and predicts without training', async () => {
  const project = await withHistory(150);
  expect(await project.thresher('risk')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('thresher risk train'),
  });
  const training = JSON.parse((await project.thresher('risk', 'train', '--json')).stdout);
  expect(training).toMatchObject({ commits: 601, caveat: null, samples_by_source: { recorded_runs: 0 } });
  expect(training.held_out.model.auc).toBeGreaterThan(0.95);
  expect(training.held_out.lines_added.auc).toBeLessThan(0.7);

  const model = readFileSync(training.model_path);
  await project.sh('for f in src/icons.js src/parser.js; do printf "let x;\\nlet y;\\n" >> $f; done');
  const { predictions } = await project.json('risk');
  expect(predictions.map(({ file }) => file)).toEqual(['src/parser.js', 'src/icons.js']);
  expect(predictions[0].causes.join()).toMatch(/fix|changed/);
  expect(readFileSync(training.model_path)).toEqual(model);
});

test('says when the data is thin, and scores a prediction once a run has settled it', async () => {
  const project = await shop();
  expect(await project.thresher('risk', 'train')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing to learn'),
  });
  await project.commit({ 'src/users.js': source('users', '2 - 1') });
  await project.thresher('run');
  const first = JSON.parse((await project.thresher('risk', 'train', '--json')).stdout);
  expect([first.caveat, existsSync(first.model_path)]).toEqual([expect.stringContaining('thin'), true]);

  project.write({ 'src/cart.js': source('cart', 2) });
  expect((await project.json('risk')).track_record).toMatchObject({ stored: 1, settled: 0 });
  await project.thresher('run');
  expect((await project.json('risk')).track_record).toMatchObject({ stored: 1, settled: 1, went_wrong: 1 });
  const second = JSON.parse((await project.thresher('risk', 'train', '--json')).stdout);
  expect(second.samples_by_source.recorded_runs).toBe(first.samples_by_source.recorded_runs + 1);
  expect(second.positive_count).toBe(1);
});
