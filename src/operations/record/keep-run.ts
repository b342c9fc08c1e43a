import { isCi } from '../../checkout/repository.ts';
import { listed } from '../../model/wording.ts';
import type { NewRun, SavedRun, Store } from '../../store/store.ts';

/** Stores the run, and says what a server did not take as it was given. */
export async function keepRun(
  store: Store,
  run: NewRun,
  warnings: string[],
): Promise<SavedRun & { trusted: boolean }> {
  const saved = await store.saveRun(run);
  const notes = [
    // On a laptop that is as it should be.
    saved.isDemoted && isCi()
      ? "This run is stored as untrusted, so no other job can start from it. The default branch's CI needs a token with --access write-main."
      : [],
    saved.ignored?.length
      ? `The server is of an older release, and did not store ${listed(saved.ignored, 10)}.`
      : [],
  ];
  warnings.push(...notes.flat().filter((note) => !warnings.includes(note)));
  return { ...saved, trusted: run.trusted && !saved.isDemoted };
}
