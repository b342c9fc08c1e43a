import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type SuggestRequest, suggest } from '../../src/operations/suggest/index.ts';
import { cliPath, Project } from '../support/project.ts';
import { CART, shop, source, testOf, USERS } from '../support/shop.ts';

const edit = (path: string) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -3 +3 @@\n-a\n+b\n`;
const [APP, UTILS] = ['tests/test_app.py', 'tests/test_utils.py'];

/** With no checkout. */
function ask(diff: string, more: Partial<SuggestRequest> = {}) {
  const { root } = new Project().write({
    'pr.diff': `\ufeff${diff}`,
    'tests.txt': `\ufeff${APP}\r\n${UTILS}\r\n`,
  });
  const request = { diff: 'pr.diff', testFiles: 'tests.txt', mode: 'gate', configChanges: 'broad', ...more };
  return suggest(request, { cwd: root, signal: new AbortController().signal, progress: () => {} });
}

describe('by names alone', () => {
  test.each([
    ['a source requires its test', edit('src/app.py'), {}, [[APP], [], [UTILS], 50]],
    ['a setting recommends the rest', edit('src/app.py') + edit('api/Gemfile'), {}, [[APP], [UTILS], [], 0]],
    [
      'a setting may be ignored',
      edit('pyproject.toml'),
      { configChanges: 'normal' },
      [[], [], [APP, UTILS], 100],
    ],
    ['a source with no test recommends all', edit('src/db.py'), {}, [[], [APP, UTILS], [], 0]],
    ['a document needs none', edit('docs/app.md'), {}, [[], [], [APP, UTILS], 100]],
    [
      'a binary fixture recommends all',
      'diff --git a/tests/x.bin b/tests/x.bin\nBinary files a/tests/x.bin and b/tests/x.bin differ\n',
      {},
      [[], [APP, UTILS], [], 0],
    ],
  ])('%s', async (_title, diff, more, expected) => {
    const { required, recommended, optional, estimated_savings_pct, gate_failed } = await ask(diff, more);
    expect([required, recommended, optional, estimated_savings_pct, gate_failed]).toEqual([
      ...expected,
      false,
    ]);
  });

  test('a changed test that the list lacks fails the gate, and names stay text', async () => {
    const project = new Project().write({
      'pr.diff': edit('tests/test_<b>[x]@me.py') + edit('src/db.py'),
      'tests.txt': APP,
    });
    const line = `node ${cliPath()} suggest --diff - --test-files tests.txt < pr.diff`;
    const { status, stdout, stderr } = await project.exec(['sh', '-c', `${line} --mode gate`]);
    expect([status, stderr]).toEqual([
      2,
      'thresher: The gate failed: the list lacks 1 required test, tests/test_<b>[x]@me.py.\n',
    ]);
    expect(stdout).toContain('### Missing from the list\n\n- tests/test\\_\\<b\\>\\[x\\]@\u2060me.py\n');
    const at = (uri) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 3 } } }];
    expect(JSON.parse(await project.sh(`${line} --output sarif`)).runs[0].results).toMatchObject([
      {
        ruleId: 'thresher/missing-required-test',
        level: 'error',
        locations: at('tests/test_%3Cb%3E%5Bx%5D%40me.py'),
      },
      { ruleId: 'thresher/untested-changed-file', level: 'warning', locations: at('src/db.py') },
    ]);
  });
});

describe('with a checkout', () => {
  const PRICES = `${source('vat')}${source('unused')}`;
  const priced = () =>
    shop({
      '.gitignore': '*.diff\n*.txt\n',
      'src/prices.js': PRICES,
      'src/cart.js': `import { vat } from './prices.js';\n${source('cart', 'vat()')}`,
    });

  test('the selector finds a test that no name would, whether or not the diff has been applied', async () => {
    const project = (await priced()).write({
      'src/prices.js': PRICES.replace('1', '2'),
      'test/new.test.js': testOf('users'),
      'tests.txt': `${USERS}\ntest/new.test.js\n`,
    });
    await project.sh('git add -A && git diff --cached > pr.diff');
    for (const step of ['true', 'git reset -q --hard']) {
      await project.sh(step);
      const { status, stdout } = await project.thresher(
        'suggest',
        '--json',
        '--diff',
        'pr.diff',
        '--test-files',
        'tests.txt',
        '--mode',
        'gate',
      );
      expect({ status, ...JSON.parse(stdout) }).toMatchObject({
        status: 2,
        method: 'selector',
        required: [CART, 'test/new.test.js'],
        optional: [USERS],
        missing: [{ test: CART, file: 'src/prices.js', line: 1 }],
      });
    }
  });

  test('an applied diff counts by name, and one that leads to no test is reported', async () => {
    const project = (await priced()).write({ 'src/prices.js': source('vat') + source('unused', 2) });
    await project.sh('git diff > pr.diff');
    expect(await project.json('suggest', '--diff', 'pr.diff')).toMatchObject({
      required: [],
      optional: [CART, USERS],
      untested: [{ file: 'src/prices.js', line: 2 }],
    });
  });

  const BROKEN = { 'src/prices.js': PRICES.replace('1', '2') };
  const READER =
    "import { readFileSync } from 'node:fs';\nreadFileSync(new URL('./limit.dat', import.meta.url));\n";
  const SUBMODULE =
    'git init -q vendor && echo 1 > vendor/v && git -C vendor add v && git -C vendor commit -qm v && git add vendor';

  test.each([
    [
      'leaves white space out',
      'true',
      { 'src/prices.js': `${PRICES.replace('return 1', 'return  1')}// note\n` },
      'git diff -w',
      CART,
    ],
    [
      'moves a submodule too',
      SUBMODULE,
      BROKEN,
      'git -C vendor commit -q --allow-empty -m next && git diff',
      CART,
    ],
    [
      'adds a link, which selects everything',
      'true',
      BROKEN,
      'ln -s src lib && git add -N lib && git diff',
      CART,
    ],
    [
      'edits what a link leads to',
      `echo 1 > v.dat && ln -s ../v.dat test/limit.dat && printf '%s' "${READER}" > test/limit.test.js`,
      { 'v.dat': '2\n' },
      'git diff',
      'test/limit.test.js',
    ],
    ['starts its paths in a subfolder', 'true', BROKEN, 'cd src && git diff --relative', CART],
  ])('a diff that %s still requires its test', async (_title, setUp, edits, command, test) => {
    const project = await priced();
    await project.sh(setUp);
    (await project.commit()).write(edits);
    expect(
      JSON.parse(await project.sh(`${command} | node ${cliPath()} suggest --json --diff -`)).required,
    ).toContain(test);
  });

  test('local tells what the code requires from what a setting recommends', async () => {
    const project = (await priced()).write({ 'src/prices.js': PRICES.replace('1', '2'), '.nvmrc': '22\n' });
    expect(await project.json('local')).toMatchObject({
      required: [CART],
      recommended: [USERS],
      estimated_savings_pct: 0,
    });
    expect(await project.json('local', '--config-changes', 'normal')).toMatchObject({
      required: [CART],
      optional: [USERS],
      estimated_savings_pct: 50,
    });
    expect(await project.thresher('local', '--base', 'nowhere')).toMatchObject({ status: 1 });
  });

  test('local recommends everything where nothing changed, and its gate wants a new test tracked', async () => {
    const project = await priced();
    expect(await project.json('local', '--mode', 'gate')).toMatchObject({
      recommended: [CART, USERS],
      gate_failed: false,
    });
    project.write({ 'test/new.test.js': testOf('users') });
    expect(await project.thresher('local', '--mode', 'gate')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('git does not track 1 required test, test/new.test.js'),
    });
  });
});

describe('a model', () => {
  const saying = (content: unknown, more = {}) => [
    200,
    { choices: [{ message: { content: JSON.stringify(content) }, finish_reason: 'stop', ...more }] },
  ];

  async function model(...answers) {
    const asked: object[] = [];
    const server = createServer(async (request, response) => {
      const [status, body] =
        answers[
          asked.push({ url: request.url, key: request.headers.authorization, ...(await json(request)) }) - 1
        ];
      response.writeHead(status).end(JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return {
      asked,
      flags: {
        llm: true,
        llmModel: 'tiny',
        llmApiKey: 'sk-secret',
        llmBaseUrl: `http://127.0.0.1:${server.address().port}/v1/`,
      },
    };
  }

  test('may raise a known test, but neither lower one nor invent one', async () => {
    const { asked, flags } = await model(
      [400, {}],
      saying({ required: ['rm -rf'], recommended: [APP, UTILS] }),
    );
    expect(await ask(edit('src/app.py'), flags)).toMatchObject({
      required: [APP],
      recommended: [UTILS],
      reasons: { [UTILS]: 'was chosen by tiny' },
    });
    expect(asked).toMatchObject([
      {
        url: '/v1/chat/completions',
        key: 'Bearer sk-secret',
        model: 'tiny',
        response_format: { type: 'json_schema' },
      },
      { response_format: { type: 'json_object' } },
    ]);
  });

  test.each([
    ['fails', [401, { error: { message: 'Incorrect API key: sk-secret' } }], 'answered 401'],
    [
      'is cut short',
      saying({ required: [UTILS], recommended: [] }, { finish_reason: 'length' }),
      'cut short',
    ],
    ['answers something else', saying('all of them'), 'not the two lists'],
  ])('that %s changes nothing, and that is said', async (_title, answer, cause) => {
    const suggestion = await ask(edit('src/app.py'), (await model(answer)).flags);
    expect(suggestion).toMatchObject({
      required: [APP],
      optional: [UTILS],
      warnings: [expect.stringContaining('--llm-api-key'), expect.stringContaining(cause)],
    });
    expect(JSON.stringify(suggestion)).not.toContain('sk-secret');
  });

  test('is sent nothing without --llm', async () => {
    const { asked, flags } = await model();
    await ask(edit('src/app.py'), { ...flags, llm: undefined });
    expect(asked).toEqual([]);
  });
});
