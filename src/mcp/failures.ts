// Verdicts as an agent needs them: one entry for each cause, and what to do about them.
import { z } from 'zod';
import { groupBy } from '../model/collections.ts';
import { VERDICTS } from '../model/triage.ts';
import { counted } from '../model/wording.ts';
import type { TriageReport, VerdictEntry } from '../operations/triage/report.ts';
import { type Call, TEXTS } from './tool.ts';

const MOST_ALIKE = 3;

const FAILURE = z.object({
  test: z.string(),
  verdict: z.enum(VERDICTS),
  confidence: z.string(),
  reasons: TEXTS,
  quarantined: z.boolean().optional(),
  message: z.string(),
  alike_count: z.number().optional().describe('How many more tests fail in the same way'),
  alike: TEXTS.optional(),
});

export const JUDGED = {
  verdict_counts: z.record(z.string(), z.number()),
  failures: z.array(FAILURE).describe('One for each way of failing, those that most need you first'),
  problems: TEXTS.describe('Why some tests did not run'),
  output: z.string().optional().describe("With problems, the end of the runner's output"),
};

export function judged(
  { verdicts, verdict_counts, problems }: TriageReport,
  { output }: Call,
  messages: ReadonlyMap<string, string | null> = new Map(),
): z.input<z.ZodObject<typeof JUDGED>> {
  const causes = groupBy(verdicts, ({ verdict, signature, quarantined }) =>
    JSON.stringify([verdict, signature, quarantined]),
  );
  const failures = [...causes.values()].map((entries) => {
    const [{ test, verdict, confidence, reasons, quarantined, signature }, ...others] = entries as [
      VerdictEntry,
      ...VerdictEntry[],
    ];
    return {
      test,
      verdict,
      confidence,
      reasons,
      ...(quarantined && { quarantined }),
      message: messages.get(test) ?? signature,
      ...(others.length > 0 && {
        alike_count: others.length,
        alike: others.slice(0, MOST_ALIKE).map((other) => other.test),
      }),
    };
  });
  return {
    verdict_counts,
    failures,
    problems: problems.map(({ message }) => message),
    output: problems.length > 0 ? output() : undefined,
  };
}

/** Undefined where nothing went wrong. */
export function adviceOn(
  { verdict_counts: counts, problems }: TriageReport,
  wasVerified?: boolean,
): string | undefined {
  const [ours, others] = [counts.new_regression, counts.flaky + counts.pre_existing];
  const advice = [
    problems.length > 0 && 'Some tests did not run: mend what `problems` and `output` show.',
    ours > 0 && `The change breaks ${counted(ours, 'test')}: fix that, then call run_tests.`,
    counts.unknown > 0 &&
      `The cause of ${counted(counts.unknown, 'failure')} is unknown: ${wasVerified ? 'treat that as yours' : 'triage_failure with verify settles it by running the tests again, here and on the base'}.`,
    others > 0 &&
      `The change did not cause ${counted(others, 'flaky or pre-existing failure')}: tell the user, and leave that alone unless it is your task.`,
  ];
  return advice.filter(Boolean).join(' ') || undefined;
}
