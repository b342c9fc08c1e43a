// GitLab CI as a host: its variables, and the dotenv file through which jobs hand values on.
import { join } from 'node:path';
import { ThresherError } from '../model/errors.ts';
import { writeAtomically } from '../system/files.ts';
import type { Ending, Host, Outputs, StepName, Trigger } from './host.ts';

const ENDINGS: Record<string, Ending> = { success: 'success', failed: 'failure', canceled: 'cancelled' };
/** With these cut, all values together stay below the 5 KB that GitLab takes. */
const LONGEST_VALUE = 400;
/** Too long or too many for a dotenv file, whose limit is 20 variables. Each has a file or other variables. */
const NOT_IN_DOTENV = /^(?:command|counts|leg-.*|trusted)$/;

export function openGitlab(step: StepName): Host {
  const { env } = process;
  const {
    CI_PROJECT_DIR: workspace,
    CI_PIPELINE_ID: ciRunId,
    CI_JOB_ID: jobId,
    CI_JOB_NAME: name = '',
  } = env;
  if (!workspace || !ciRunId || !jobId)
    throw new ThresherError('usage', 'This is no job of GitLab CI. Elsewhere, use `thresher run`.');
  const folder = join(workspace, '.thresher-ci');
  // What the steps write is no part of the change.
  writeAtomically(join(folder, '.gitignore'), '*\n');
  const trigger = triggerOf(env);
  const [, job = name, matrix = ''] = /^(.*?)(?: \d+\/\d+|: \[(.*)\])$/.exec(name) ?? [];
  const { CI_API_V4_URL: apiUrl, CI_MERGE_REQUEST_PROJECT_ID: project, THRESHER_GITLAB_TOKEN: token } = env;
  const isForkInParent =
    project && project === env.CI_PROJECT_ID && project !== env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID;
  const outputs: Outputs = {};
  return {
    job: {
      ...trigger,
      repo: env.CI_MERGE_REQUEST_PROJECT_PATH || env.CI_PROJECT_PATH || '',
      defaultBranch: env.CI_DEFAULT_BRANCH,
      checkedOut: env.CI_COMMIT_SHA,
      workspace,
      ciRunId,
      attempt: Number(env.CI_JOB_RETRY_COUNT ?? 0) + 1,
      // A retried job gets a new and larger ID.
      slot: {
        job,
        index: Number(env.CI_NODE_INDEX || 1),
        total: Number(env.CI_NODE_TOTAL || 1),
        turn: Number(jobId),
      },
      variant: matrix.replaceAll(', ', '-'),
      status: ENDINGS[env.CI_JOB_STATUS ?? ''],
      workflow: env.CI_PIPELINE_SOURCE === 'parent_pipeline' ? `child ${env.CI_PIPELINE_NAME ?? ''}` : '',
      url: env.CI_PIPELINE_URL,
    },
    folder,
    legs: { own: join(folder, 'legs', jobId), all: join(folder, 'legs') },
    hasSeparateJobs: true,
    thread:
      apiUrl && project && token
        ? { host: 'GitLab', apiUrl, project, number: Number(env.CI_MERGE_REQUEST_IID), token: token.trim() }
        : undefined,
    cautions: isForkInParent
      ? [
          "This pipeline runs a fork's code with this project's variables. Start one only for code that you have read.",
        ]
      : [],
    setOutputs: (more) =>
      writeAtomically(join(folder, `${step}.env`), toDotenv(Object.assign(outputs, more))),
  };
}

function triggerOf(env: NodeJS.ProcessEnv): Trigger {
  const {
    CI_COMMIT_SHA: commit,
    CI_COMMIT_BRANCH: branch,
    CI_DEFAULT_BRANCH: main,
    CI_PIPELINE_SOURCE: source,
  } = env;
  if (env.CI_MERGE_REQUEST_IID) {
    const name = env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME ?? '';
    const isFork = env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID !== env.CI_MERGE_REQUEST_PROJECT_ID;
    const isMerged = /^merge(?:d_result|_train)$/.test(env.CI_MERGE_REQUEST_EVENT_TYPE ?? '');
    const target = `origin/${env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME}`;
    // In a fork's own pipeline `origin` is the fork, whose copy of the target may hold anything.
    const hasTarget = env.CI_PROJECT_ID === env.CI_MERGE_REQUEST_PROJECT_ID;
    return {
      branch: isFork || name === main ? `${env.CI_MERGE_REQUEST_SOURCE_PROJECT_PATH}:${name}` : name,
      commit: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || commit,
      base: isMerged && hasTarget ? target : env.CI_MERGE_REQUEST_DIFF_BASE_SHA || target,
      isFork,
    };
  }
  if (source === 'push' && branch)
    return { branch, commit, base: branch === main ? undefined : `origin/${main}` };
  return {
    branch: branch || `tags/${env.CI_COMMIT_REF_NAME}`,
    commit,
    allBecause: `${source === 'push' ? 'a tag' : `the pipeline source ${source}`} brings no change to select for`,
  };
}

/** A value has one line, and GitLab would expand the variables in it. */
function toDotenv(outputs: Outputs): string {
  return Object.entries(outputs)
    .filter(([name]) => !NOT_IN_DOTENV.test(name))
    .map(([name, value]) => {
      const plain = [...String(value).replace(/[\p{Cc}$%]/gu, ' ')].slice(0, LONGEST_VALUE).join('');
      return `THRESHER_${name.toUpperCase().replaceAll('-', '_')}=${plain.trim()}\n`;
    })
    .join('');
}
