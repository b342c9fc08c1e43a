import { randomInt } from 'node:crypto';
import { dealFaults, type Fault } from '../../audit/faults.ts';
import { counted, duration } from '../../model/wording.ts';
import { type FaultReport, placeOf, reportFaults } from './fault-report.ts';
import { FaultRuns, type Finding, isCaught, isMissed, skipsSomething } from './fault-runs.ts';
import type { Lab } from './lab.ts';

export interface FaultRequest {
  /** How many faults that break a test are wanted. */
  faults: number;
  seed?: string;
  /** Runs the whole suite with each fault, to learn every test that it breaks. */
  thorough?: boolean;
}

/** Where few faults break a test, the audit gives up after this many for each that was asked for. */
const MOST_TRIES_EACH = 10;
const LARGEST_GROUP = 16;

export async function auditFaults(lab: Lab, request: FaultRequest): Promise<FaultReport> {
  const { faults: wanted, thorough = false, seed = String(randomInt(1e6)) } = request;
  const { copy, workspace, targets, log, warnings } = lab;
  await copy.commitAll(workspace.repository, await workspace.checkout);
  const runs = await FaultRuns.prepare(lab);
  const faults = dealFaults(copy, workspace.repository.root, targets, seed);
  const began = performance.now();
  /** In the order of planting, each with what is known of it so far. */
  const findings = new Map<Fault, Finding>();
  /** Their selected tests passed, and the rest have yet to run. */
  let uncleared: Finding[] = [];
  const count = (): number => [...findings.values()].filter((one) => isCaught(one) || isMissed(one)).length;

  const note = (finding: Finding): void => {
    findings.set(finding.fault, finding);
    if (!isCaught(finding) && !isMissed(finding)) return;
    const done = count();
    const left = duration(((performance.now() - began) / done) * (wanted - done));
    const what = `${isCaught(finding) ? 'Caught' : 'MISSED'}: ${placeOf(finding.fault)} ${finding.fault.what}`;
    log(`[${done}/${wanted}${done < wanted ? `, about ${left} left` : ''}] ${what}`);
  };
  const examine = async (fault: Fault): Promise<void> => {
    workspace.progress(`trying ${placeOf(fault)}, which ${fault.what}`);
    const finding = await runs.runSelected(fault);
    const runsWhole = thorough && !finding.hangs && (isCaught(finding) || skipsSomething(finding));
    note(runsWhole ? await runs.runWhole(finding) : finding);
    if (!thorough && !isCaught(finding) && skipsSomething(finding)) uncleared.push(finding);
  };
  const clear = async (): Promise<void> => {
    if (uncleared.length > 0)
      log(`Running every test, for ${counted(uncleared.length, 'fault')} that the selected tests passed.`);
    for (const suspect of await runs.findSuspects(uncleared)) note(await runs.runWhole(suspect));
    uncleared = [];
  };

  const again: Fault[] = [];
  const next = async (): Promise<Fault | undefined> =>
    again.pop() ?? (findings.size < MOST_TRIES_EACH * wanted ? (await faults.next()).value : undefined);
  const report = (): FaultReport =>
    reportFaults([...findings.values()], { seed, thorough, warnings, leftOut: [...runs.leftOut] });
  try {
    do {
      for (let fault = await next(); fault; fault = count() < wanted ? await next() : undefined) {
        await examine(fault);
        if (uncleared.length >= LARGEST_GROUP) await clear();
      }
      await clear();
      for (const { fault } of await runs.findFalseCatches([...findings.values()])) {
        findings.delete(fault);
        again.push(fault);
      }
    } while (again.length > 0);
  } catch (error) {
    if (!workspace.signal.aborted || count() === 0) throw error;
    const unsettled = uncleared.filter(({ fault }) => !findings.get(fault)?.whole);
    for (const { fault } of unsettled) findings.delete(fault);
    warnings.push(
      `The audit was interrupted. No catch was checked for a flake, and ${counted(unsettled.length, 'fault')} that the selected tests passed may yet be missed.`,
    );
    return report();
  }

  if (count() < wanted)
    warnings.push(
      `Of ${counted(findings.size, 'fault')} that could be tried, ${count()} broke a test; ${wanted} were asked for.`,
    );
  return report();
}
