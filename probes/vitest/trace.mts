// The first set-up file of each project. Vitest runs it anew for each test file.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

interface WorkerState {
  filepath?: string;
  current?: { file?: { result?: { state: string } } };
}

interface Tracer {
  traceFile(file: string): () => void;
}

const state = (globalThis as { __vitest_worker__?: WorkerState }).__vitest_worker__;
const require = createRequire(fileURLToPath(import.meta.url));
// Loaded only now, it would not know that Vitest is measuring coverage, and the two would spoil each other.
const tracer = require.cache[require.resolve('./trace.cjs')]?.exports as Tracer | undefined;
if (tracer && state?.filepath) {
  const finish = tracer.traceFile(state.filepath);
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
