// Past runs of GitHub Actions, and the files in their artifacts.
import { unzipSync } from 'fflate';
import * as z from 'zod';
import { messageOf } from '../model/errors.ts';
import { MAX_REPORT_BYTES } from '../reports/read-report.ts';
import { badReport } from '../reports/report-error.ts';
import type { HostApi } from './api.ts';

const time = z.iso.datetime({ offset: true }).transform((iso) => new Date(iso));

const workflowRun = z.object({
  id: z.number(),
  event: z.string(),
  status: z.string().nullable(),
  head_branch: z.string().nullable(),
  head_sha: z.string(),
  created_at: time,
  repository: z.object({ id: z.number() }),
  head_repository: z.object({ id: z.number(), owner: z.object({ login: z.string() }).nullish() }).nullish(),
});

const artifact = z.object({
  id: z.number(),
  name: z.string(),
  expired: z.boolean(),
  size_in_bytes: z.number(),
  created_at: time.nullable(),
});

export type WorkflowRun = z.output<typeof workflowRun>;
export type Artifact = z.output<typeof artifact>;

export class GithubActions {
  readonly #api: HostApi;
  readonly #repo: string;

  /** @param repo `owner/name` */
  constructor(api: HostApi, repo: string) {
    this.#api = api;
    this.#repo = `repos/${repo.split('/').map(encodeURIComponent).join('/')}`;
  }

  async defaultBranch(): Promise<string> {
    return (await this.#api.get(this.#repo, z.object({ default_branch: z.string() }))).default_branch;
  }

  /** Newest first. The search has no filter, since one would stop it at 1,000 runs. */
  async *runs(workflow?: string): AsyncGenerator<WorkflowRun> {
    const owner = workflow === undefined ? '' : `workflows/${encodeURIComponent(workflow)}/`;
    const page = z.object({ workflow_runs: z.array(workflowRun) });
    for await (const { workflow_runs } of this.#api.pages(
      `${this.#repo}/actions/${owner}runs?per_page=100`,
      page,
    ))
      yield* workflow_runs;
  }

  /** Oldest first. */
  async artifacts(run: WorkflowRun): Promise<Artifact[]> {
    const found: Artifact[] = [];
    const page = z.object({ artifacts: z.array(artifact) });
    for await (const { artifacts } of this.#api.pages(
      `${this.#repo}/actions/runs/${run.id}/artifacts?per_page=100`,
      page,
    ))
      found.push(...artifacts);
    return found.sort((one, other) => Number(one.created_at) - Number(other.created_at) || one.id - other.id);
  }

  /** By name. Anyone who opens a pull request decides what is in these. */
  async xmlFiles({ id, name, size_in_bytes }: Artifact): Promise<[string, Uint8Array][]> {
    const tooLarge = (): Error => badReport(name, `is larger than ${MAX_REPORT_BYTES / 1024 / 1024} MB.`);
    if (size_in_bytes > MAX_REPORT_BYTES) throw tooLarge();
    const response = await this.#api.fetch(`${this.#repo}/actions/artifacts/${id}/zip`);
    const bytes = Buffer.from(
      await response.arrayBuffer().catch((error: unknown) => {
        throw badReport(name, `was not downloaded to its end: ${messageOf(error)}.`);
      }),
    );
    // A single file may have been uploaded as it is.
    if (bytes.toString('latin1', 0, 2) !== 'PK') return [[name, bytes]];
    let room = MAX_REPORT_BYTES;
    const filter = (entry: { name: string; originalSize: number }): boolean => {
      if (!/\.xml$/i.test(entry.name)) return false;
      room -= entry.originalSize;
      return room >= 0;
    };
    let files: Record<string, Uint8Array>;
    try {
      files = unzipSync(bytes, { filter });
    } catch (error) {
      throw badReport(name, `is a damaged archive: ${messageOf(error)}.`);
    }
    if (room < 0) throw tooLarge();
    return Object.entries(files);
  }
}
