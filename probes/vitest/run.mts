// Runs Vitest through its API. Its command line cannot name files exactly, nor add to the config's reporters.
import { readFileSync } from 'node:fs';
import type { ProbeEvent } from '../../src/runners/js/events.ts';
import type { Plan } from '../../src/runners/vitest/config.ts';
import { hastened } from '../js/order.ts';
import { createVitest, type Spec, type Vitest } from './api.ts';
import { narrow } from './narrow.ts';
import { report } from './results.ts';

/** A project that shuffles its files, or has a sequencer of its own, keeps that order. */
function hasten({ config: { sequence } }: Vitest, first: string[]): void {
  if (sequence.sequencer.name !== 'BaseSequencer') return;
  sequence.sequencer = class extends sequence.sequencer {
    override async sort(specs: Spec[]): Promise<Spec[]> {
      return hastened(await super.sort(specs), (spec) => spec.moduleId ?? spec[1], first);
    }
  };
}

/** Where test files share their modules, or run in a browser or a context of their own, none is traced. */
function trace({ projects }: Vitest, tracer: string): void {
  for (const { config, vite, server } of projects) {
    const { isolate, pool, poolOptions, browser } = config;
    const isIsolated = isolate !== false && poolOptions?.[pool]?.isolate !== false;
    if (!isIsolated || browser?.enabled || !/^(?:forks|threads)$/.test(pool)) continue;
    config.setupFiles = [tracer, ...config.setupFiles];
    (vite ?? server)?.config.server?.fs?.allow?.push(tracer);
  }
}

const { files, first, tracer } = JSON.parse(
  readFileSync(new URL('plan.json', import.meta.url), 'utf8'),
) as Plan;
const { vitest, filters } = await createVitest(files ? { passWithNoTests: true } : {}, {});
const end: ProbeEvent[] = [];
process.on('exit', () => report(vitest, end, new URL('events.jsonl', import.meta.url)));
const wanted = new Set(files);
if (files) narrow(vitest, (file) => wanted.has(file));
if (first?.length) hasten(vitest, first);
if (tracer) trace(vitest, tracer);
try {
  await vitest.start(filters);
  end.push({ kind: 'finished' });
} catch (error) {
  // Vitest has already said so, and set the exit status.
  if ((error as { code?: string })?.code === 'VITEST_FILES_NOT_FOUND') {
    end.push({ kind: 'finished' });
  } else {
    process.exitCode = 1;
    await vitest.logger.printError(error, { fullStack: true, type: 'Unhandled Error' });
  }
}
await vitest.exit();
