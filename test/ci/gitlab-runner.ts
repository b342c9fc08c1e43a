// Runs a pipeline's jobs as GitLab does, as far as thresher's template asks for it.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { load } from 'js-yaml';
import picomatch from 'picomatch';
import { expect } from 'vitest';
import { cliPath, Project } from '../support/project.ts';
import { checkOut, ROOT, withoutInstalls } from './fixtures.ts';
import { HOST_TOKEN, thread } from './threads.ts';

const TEMPLATE = load(readFileSync(join(ROOT, 'gitlab/thresher.gitlab-ci.yml'), 'utf8'));

export const onMain = (sha: string) => ({
  CI_PIPELINE_SOURCE: 'push',
  CI_COMMIT_SHA: sha,
  CI_COMMIT_BRANCH: 'main',
  CI_COMMIT_REF_NAME: 'main',
});

/** With `merge` it is a merged results pipeline. */
export const mergeRequest = ({ head, base = '', merge = '' }) => ({
  CI_PIPELINE_SOURCE: 'merge_request_event',
  CI_COMMIT_SHA: merge || head,
  CI_COMMIT_REF_NAME: 'work',
  CI_MERGE_REQUEST_IID: '7',
  CI_MERGE_REQUEST_EVENT_TYPE: merge ? 'merged_result' : 'detached',
  CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
  CI_MERGE_REQUEST_PROJECT_ID: '42',
  CI_MERGE_REQUEST_PROJECT_PATH: 'acme/shop',
  CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '42',
  CI_MERGE_REQUEST_SOURCE_PROJECT_PATH: 'acme/shop',
  CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'work',
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: merge && head,
  CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
});

export async function gitLab(origin: Project, settings: Record<string, string> = {}) {
  const api = await thread('GitLab');
  const image = new Project().write({
    thresher: `#!/bin/sh\nexec '${process.execPath}' '${cliPath()}' "$@"\n`,
  });
  chmodSync(join(image.root, 'thresher'), 0o755);
  let ids = 100;

  function start(setUp: string, variables: Record<string, string>) {
    const config = load(withoutInstalls(setUp));
    const pipeline = String(++ids);
    /** By job, so that a retry takes the place of the one before. */
    const handedOn = new Map<string, { stage: string; files: object; dotenv: object }>();
    api.head = variables.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || variables.CI_COMMIT_SHA;

    return async function job(name: string, more: Record<string, string> = {}) {
      const parent = TEMPLATE[config[name].extends];
      const { stage = 'test', script, after_script = [], artifacts } = { ...parent, ...config[name] };
      const order = ['.pre', 'test', '.post'];
      const earlier = [...handedOn.values()].filter((one) => order.indexOf(one.stage) < order.indexOf(stage));
      const machine = new Project();
      await machine.sh(checkOut(origin.root, variables.CI_COMMIT_SHA));
      for (const { files } of earlier) machine.write(files);
      const env = {
        ...machine.env,
        PATH: `${image.root}${delimiter}${machine.env.PATH}`,
        CI: 'true',
        CI_API_V4_URL: api.url,
        CI_DEFAULT_BRANCH: 'main',
        CI_JOB_ID: String(++ids),
        CI_JOB_NAME: name,
        CI_JOB_STATUS: 'running',
        CI_PIPELINE_ID: pipeline,
        CI_PROJECT_DIR: machine.root,
        CI_PROJECT_ID: '42',
        CI_PROJECT_PATH: 'acme/shop',
        THRESHER_GITLAB_TOKEN: HOST_TOKEN,
        ...config[name].variables,
        ...Object.assign({}, ...earlier.map(({ dotenv }) => dotenv)),
        ...settings,
        ...variables,
        ...more,
      };
      const shell = (lines: string[], extra = {}) => {
        machine.env = { ...env, ...extra };
        return machine.exec(['sh', '-ec', ['exec 2>&1', ...lines].join('\n')]);
      };
      const main = await shell(script);
      const after = await shell(after_script, { CI_JOB_STATUS: main.status === 0 ? 'success' : 'failed' });

      const all = readdirSync(machine.root, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name).slice(machine.root.length + 1));
      const collect = (patterns: string | string[] = []) => {
        const globs = [patterns]
          .flat()
          .map((glob) => glob.replace('$CI_JOB_ID', env.CI_JOB_ID).replace(/\/$/, '/**'));
        const found = all.filter(picomatch(globs, { dot: true }));
        return Object.fromEntries(
          found.map((file) => [file, readFileSync(join(machine.root, file), 'utf8')]),
        );
      };
      const lines = Object.values(collect(artifacts.reports.dotenv)).join('');
      expect(lines).toMatch(/^(?:\w+=.*\n){0,20}$/);
      expect(Buffer.byteLength(lines)).toBeLessThan(5120);
      const dotenv = Object.fromEntries(
        [...lines.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
      );
      const files = collect(artifacts.paths);
      handedOn.set(env.CI_JOB_NAME, { stage, files, dotenv });
      const tab = Object.values(collect(artifacts.reports.junit)).join('');
      return { status: main.status, log: main.stdout + after.stdout, dotenv, files, tab };
    };
  }
  return { api, start };
}
