// Gives a peer the commits that an audit replays, or the faults that one has planted.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { percent, timeOf } from '../src/audit/trial.ts';
import { auditCommits } from '../src/operations/audit/commits.ts';
import type { FaultReport } from '../src/operations/audit/fault-report.ts';
import { inLab, type Lab } from '../src/operations/audit/lab.ts';
import { testTimeOf } from '../src/operations/audit/replay.ts';
import { openWorkspace } from '../src/operations/workspace.ts';
import { CLI, printHeader, printRow } from './measure.ts';
import { PEERS, type Peer } from './peer-tools.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string', default: '' },
    'peer-arg': { type: 'string', multiple: true, default: [] },
    commits: { type: 'string' },
    faults: { type: 'string' },
    report: { type: 'string' },
    timeout: { type: 'string', default: '300' },
  },
});
const [checkout = '', ...args] = positionals;
const createPeer = PEERS[values.peer];
if (!createPeer || !checkout || Boolean(values.commits) === Boolean(values.faults))
  throw new Error(
    'Usage: peers.ts --peer testmon|vitest|jest|go (--commits N [--report FILE] | --faults FILE [--timeout SECONDS]) CHECKOUT [-- ARGS]',
  );
const name = basename(resolve(checkout));

async function compareCommits(lab: Lab, peer: Peer): Promise<void> {
  const picks: { pct: number; ms: number }[] = [];
  const report = await auditCommits(lab, {
    commits: Number(values.commits),
    sourceOnly: true,
    afterRun: async (replayed) => {
      await lab.copy.reset();
      if (!replayed) return void peer.learn?.();
      const { ms, ran } = peer.run(replayed.past.paths);
      const names = new Set(ran);
      const known = [...replayed.trial.results, ...replayed.skipped];
      const picked = known.filter(({ id, file = id }) => names.has(id) || names.has(file));
      picks.push({ pct: percent(timeOf(picked), testTimeOf(replayed)) ?? 0, ms });
      lab.log(
        `${peer.name} ran ${picks.at(-1)?.pct}% in ${Math.round(ms)} ms, thresher took ${Math.round(replayed.trial.ms)}`,
      );
      lab.copy.noteRun();
    },
  });
  if (values.report) writeFileSync(values.report, JSON.stringify({ ...report, peer: picks }));
  const sum = (key: 'pct' | 'ms'): number => picks.reduce((total, pick) => total + pick[key], 0);
  const share = (pct: number): string => `${pct.toFixed(1)}%`;
  printHeader(
    'Checkout',
    'Commits',
    'Test time run',
    'By the peer',
    'All tests, s',
    'Thresher, s',
    'Peer, s',
  );
  const shares = [100 - (report.time_skipped_pct ?? 0), sum('pct') / picks.length].map(share);
  printRow(name, report.commits, ...shares, report.full_s, report.run_s, sum('ms') / 1000);
}

/** A peer has caught a fault if it picks the test that failed for thresher, or else if its own run fails. */
async function compareFaults({ copy, workspace, log }: Lab, peer: Peer): Promise<void> {
  const { planted, caught, faults, left_out }: FaultReport = JSON.parse(
    readFileSync(values.faults ?? '', 'utf8'),
  );
  await copy.commitAll(workspace.repository, await workspace.checkout);
  const forget = peer.learn?.();
  const failingAnyway = new Set(left_out.flatMap((id) => (peer.learn ? id : fileOf(id))));
  let caughtByPeer = 0;
  for (const { outcome, caught_by, patch, place, what } of planted) {
    if (outcome === 'harmless') continue;
    await copy.reset();
    if (!(await copy.apply(Buffer.from(patch)))) throw new Error(`The fault in ${place} does not fit.`);
    const changed = (await copy.git('diff', '--name-only', '-z')).split('\0').filter(Boolean);
    forget?.();
    const picks = new Set(peer.pick(changed));
    let isCaught = caught_by !== null && (picks.has(caught_by) || picks.has(fileOf(caught_by)));
    if (!isCaught) {
      forget?.();
      const { failed, crashed } = peer.run(changed);
      isCaught = crashed || failed.some((test) => !failingAnyway.has(test));
    }
    copy.noteRun();
    if (isCaught) caughtByPeer++;
    else log(`${peer.name} missed ${place}, which ${what}`);
  }
  printHeader('Checkout', 'Faults', 'Thresher caught', 'Peer caught');
  printRow(name, faults, caught, caughtByPeer);
}

function fileOf(id: string): string {
  return id.replace(/::.*| \[[^\]]*\]$/s, '');
}

const scratch = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
const workspace = await openWorkspace({
  cwd: resolve(checkout),
  signal: new AbortController().signal,
  progress: () => {},
});
await inLab({ args, log: console.error, program: join(CLI, '..', 'trial.js') }, workspace, (lab) => {
  const peer = createPeer({
    cwd: lab.copy.root,
    env: lab.env,
    args: [...values['peer-arg'], ...args],
    scratch,
    // A fault may make a test hang.
    timeoutMs: values.faults ? Number(values.timeout) * 1000 : undefined,
  });
  return (values.commits ? compareCommits : compareFaults)(lab, peer);
}).finally(() => rmSync(scratch, { recursive: true, force: true }));
