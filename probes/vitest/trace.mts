// The first set-up file of each project. Vitest runs it anew for each test file.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

interface WorkerState {
  filepath?: string;
  current?: { file?: { result?: { state: string } } };
}

const state = (globalThis as { __vitest_worker__?: WorkerState }).__vitest_worker__;
if (state?.filepath) {
  // Not through Vitest's own loader, which would compile it, and load it anew each time.
  const tracer = createRequire(fileURLToPath(import.meta.url))('./trace.cjs');
  const finish = (tracer as { traceFile(file: string): () => void }).traceFile(state.filepath);
  let { current } = state;
  // Vitest clears this after the file's last hook and fixture, and after it has taken its own coverage.
  Object.defineProperty(state, 'current', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(task: WorkerState['current']) {
      if (task === undefined && current && current.file?.result?.state !== 'run') finish();
      current = task;
    },
  });
}
