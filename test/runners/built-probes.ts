// Imported first by each test that starts a probe. The source has no built probes beside it, and a runner's
// output would drown the test report.
import { join } from 'node:path';
import { inject, vi } from 'vitest';

const output = vi.hoisted(() => ({ text: '' }));

vi.mock('../../src/system/bundle.ts', () => ({
  probePath: (name: string) => join(inject('distDir'), 'probes', name),
}));
vi.mock('../../src/system/process.ts', async (original) => {
  const real = await original<typeof import('../../src/system/process.ts')>();
  const runAttached = async (invocation) => {
    const exit = await real.capture(invocation);
    output.text = `${exit.stdout}${exit.stderr}`;
    return exit;
  };
  return { ...real, runAttached };
});

/** What the runner that ran last printed. */
export function lastOutput() {
  return output.text;
}
