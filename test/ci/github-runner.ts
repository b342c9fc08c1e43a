// Runs workflows and composite actions as GitHub's runner does, as far as thresher's files ask for it.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { load } from 'js-yaml';
import { inject } from 'vitest';
import { Project } from '../support/project.ts';
import {
  data,
  Evaluator,
  Lexer,
  Parser,
} from '../toolchains/node_modules/@actions/expressions/dist/index.js';
import { checkOut, localized, ROOT, withoutInstalls } from './fixtures.ts';
import { HOST_TOKEN, thread } from './threads.ts';

const EXAMPLES = JSON.parse(
  readFileSync(
    join(ROOT, 'test/toolchains/node_modules/@octokit/webhooks-examples/api.github.com/index.json'),
    'utf8',
  ),
);

function example(name: string, fits = (_) => true) {
  const payload = structuredClone(EXAMPLES.find((event) => event.name === name).examples.find(fits));
  Object.assign(payload.repository, { full_name: 'acme/shop', default_branch: 'main' });
  return payload;
}

export function push(sha: string, ref = 'refs/heads/main') {
  return {
    name: 'push',
    sha,
    ref,
    payload: { ...example('push', ({ head_commit }) => head_commit), ref, after: sha },
  };
}

export function pullRequest({ head, merge }, from = 'acme/shop', branch = 'work') {
  const payload = example('pull_request', ({ action }) => action === 'synchronize');
  const pull = Object.assign(payload.pull_request, { number: 7 });
  Object.assign(pull.head, { sha: head, ref: branch }).repo.full_name = from;
  pull.base.ref = 'main';
  return { name: 'pull_request', sha: merge, ref: 'refs/pull/7/merge', payload };
}

export function mergeGroup(sha: string, parent: string) {
  const payload = example('merge_group');
  const ref = `refs/heads/gh-readonly-queue/main/pr-7-${parent}`;
  Object.assign(payload.merge_group, {
    head_sha: sha,
    head_ref: ref,
    base_sha: parent,
    base_ref: 'refs/heads/main',
  });
  return { name: 'merge_group', sha, ref, payload };
}

function evaluate(expression: string, contexts: object) {
  const always = { name: 'always', minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(true) };
  const parsed = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), [always]).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(parsed, values, new Map([['always', always]])).evaluate().coerceString();
}

const expand = (value, contexts) =>
  String(value).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, contexts));
const expandAll = (values = {}, contexts) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value, contexts)]));

export function workflowOf(setUp: string) {
  return load(withoutInstalls(localized(setUp)));
}

/** A repository on GitHub, with its cache and its pull request. */
export async function gitHub(origin: Project, secrets: Record<string, string> = {}) {
  const api = await thread('GitHub');
  const caches: { key: string; folder: string }[] = [];
  const checkoutOfActions = new Project();
  cpSync(join(ROOT, 'actions'), join(checkoutOfActions.root, 'actions'), { recursive: true });
  symlinkSync(inject('distDir'), join(checkoutOfActions.root, 'dist'));
  let runs = 0;

  function start(event) {
    const run = { id: ++runs, attempt: 1, artifacts: new Map<string, Buffer>(), job };
    const pull = event.payload.pull_request;
    const isFork = pull !== undefined && pull.head.repo.full_name !== 'acme/shop';
    api.head = pull?.head.sha;

    async function job(
      { steps },
      { name = 'test', matrix = null, index = 0, total = 1, needs = {}, env = {} } = {},
    ) {
      const [machine, temp] = [
        new Project(),
        new Project().write({ 'event.json': event.payload, summary: '' }),
      ];
      const result = {
        status: 'success',
        log: '',
        summary: '',
        outputs: {} as Record<string, string>,
        machine,
      };
      const base = {
        ...machine.env,
        CI: 'true',
        GITHUB_API_URL: api.url,
        GITHUB_SERVER_URL: 'https://github.example',
        GITHUB_BASE_REF: pull?.base.ref ?? '',
        GITHUB_HEAD_REF: pull?.head.ref ?? '',
        GITHUB_EVENT_NAME: event.name,
        GITHUB_EVENT_PATH: join(temp.root, 'event.json'),
        GITHUB_JOB: name,
        GITHUB_OUTPUT: join(temp.root, 'output'),
        GITHUB_REF: event.ref,
        GITHUB_REF_NAME: event.ref.replace(/^refs\/\w+\//, ''),
        GITHUB_REPOSITORY: 'acme/shop',
        GITHUB_RUN_ATTEMPT: String(run.attempt),
        GITHUB_RUN_ID: String(run.id),
        GITHUB_SHA: event.sha,
        GITHUB_STEP_SUMMARY: join(temp.root, 'summary'),
        GITHUB_WORKFLOW_REF: `acme/shop/.github/workflows/test.yml@${event.ref}`,
        GITHUB_WORKSPACE: machine.root,
        RUNNER_TEMP: temp.root,
        ...env,
      };
      const shared = {
        github: { token: HOST_TOKEN },
        runner: { temp: temp.root },
        strategy: { 'job-index': index, 'job-total': total },
        matrix,
        job: { status: 'success' },
      };
      const standIns = {
        'actions/checkout': ({ ref = event.sha }) => machine.sh(checkOut(origin.root, ref)),
        'actions/cache/restore': ({ path, 'restore-keys': prefix }) => {
          const found = caches.findLast(({ key }) => key.startsWith(prefix));
          if (found) cpSync(found.folder, path, { recursive: true });
        },
        'actions/cache/save': ({ path, key }) => {
          caches.push({ key, folder: new Project().root });
          cpSync(path, caches.at(-1).folder, { recursive: true });
        },
        'actions/upload-artifact': ({ name, path }) =>
          run.artifacts.set(join(name, basename(path)), readFileSync(path)),
        'actions/download-artifact': ({ pattern, path }) => {
          mkdirSync(path, { recursive: true });
          for (const [file, content] of run.artifacts)
            if (file.startsWith(pattern.replace('*', '')))
              temp.write({ [join(path.slice(temp.root.length), file)]: content });
        },
      };

      async function take(step, contexts, actionPath) {
        if (step.run) {
          temp.write({ output: '' });
          machine.env = { ...base, GITHUB_ACTION_PATH: actionPath, ...expandAll(step.env, contexts) };
          const script = `exec 2>&1\n${expand(step.run, contexts)}`;
          const { status, stdout } = await machine.exec([
            'bash',
            '--noprofile',
            '--norc',
            '-eo',
            'pipefail',
            '-c',
            script,
          ]);
          result.log += stdout;
          const written = readFileSync(base.GITHUB_OUTPUT, 'utf8').matchAll(
            /^([\w-]+)(?:=([^\n]*)|<<(\S+)\n(.*?)\n\3)$/gms,
          );
          return {
            ok: status === 0,
            outputs: Object.fromEntries([...written].map((m) => [m[1], m[2] ?? m[4]])),
          };
        }
        const given = expandAll(step.with, contexts);
        const path = join(checkoutOfActions.root, step.uses);
        if (!existsSync(path))
          return { ok: true, outputs: (await standIns[step.uses.split('@')[0]](given)) && {} };
        const action = load(readFileSync(join(path, 'action.yml'), 'utf8'));
        const unknown = Object.keys(given).find((input) => !action.inputs[input]);
        if (unknown) throw new Error(`${step.uses} has no input ${unknown}`);
        const defaults = Object.entries(action.inputs).map(([input, { default: value = '' }]) => [
          input,
          value,
        ]);
        const inner = {
          ...shared,
          inputs: { ...expandAll(Object.fromEntries(defaults), shared), ...given },
          steps: {},
        };
        const ok = await takeAll(action.runs.steps, inner, path);
        const outputs = Object.entries(action.outputs).map(([output, { value }]) => [
          output,
          expand(value, inner),
        ]);
        Object.assign(result.outputs, Object.fromEntries(outputs));
        return { ok, outputs: Object.fromEntries(outputs) };
      }

      async function takeAll(all, contexts, actionPath = '') {
        let isGreen = true;
        for (const step of all) {
          const { if: condition = 'true' } = step;
          if (!(isGreen || condition.includes('always()')) || evaluate(condition, contexts) !== 'true')
            continue;
          const { ok, outputs } = await take(step, contexts, actionPath);
          contexts.steps[step.id] = { outputs, outcome: ok ? 'success' : 'failure' };
          isGreen &&= ok || step['continue-on-error'] === true;
          if (!isGreen && !actionPath) shared.job.status = 'failure';
        }
        return isGreen;
      }

      await takeAll(steps, { ...shared, secrets: isFork ? {} : secrets, needs, steps: {} });
      return {
        ...result,
        status: shared.job.status,
        summary: readFileSync(base.GITHUB_STEP_SUMMARY, 'utf8'),
      };
    }
    return run;
  }
  return { api, caches, start, checkoutOfActions };
}
