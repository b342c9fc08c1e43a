import { changedPaths } from '../../change/change.ts';
import { readCheckout } from '../../checkout/checkout.ts';
import { nextChange } from '../../checkout/watch.ts';
import { languageOf } from '../../languages/index.ts';
import { ThresherError } from '../../model/errors.ts';
import type { SelectionReport } from '../select/index.ts';
import { openWorkspace, type Workspace } from '../workspace.ts';
import { type RunReport, type RunRequest, run } from './index.ts';

export interface Watcher {
  onSelected(selection: SelectionReport, skippedSteps: string[]): void;
  /** An error here is one that the next save may mend, such as a config that does not parse. */
  onRan(outcome: RunReport | ThresherError): void;
  onChange(paths: string[]): void;
}

/** Runs, and runs again on each save, until it is interrupted. `--all` holds for the first run only. */
export async function watch(request: RunRequest, first: Workspace, watcher: Watcher): Promise<never> {
  const { repository, signal } = first;
  let editedLastTime = new Set<string>();
  // Each run has a signal of its own, by which the runners tell one run from the next.
  for (
    let workspace = first;
    ;
    workspace = await openWorkspace({ ...first, signal: AbortSignal.any([signal]) })
  ) {
    const outcome = await run(
      { ...request, all: request.all && workspace === first },
      workspace,
      watcher.onSelected,
    ).catch((error: unknown) => {
      if (error instanceof ThresherError && !signal.aborted) return error;
      throw error;
    });
    // A file that was saved during the run starts the next. What the tests themselves write must not: that is
    // any new file but a source, and any other that changes in run after run.
    const [tested, { files }] = await Promise.all([workspace.checkout, readCheckout(repository)]);
    const edited = new Set(changedPaths(tested, { files }));
    const known = new Map(tested.files);
    for (const path of edited) {
      if (languageOf(path) || (tested.files.has(path) && !editedLastTime.has(path))) continue;
      const id = files.get(path);
      if (id === undefined) known.delete(path);
      else known.set(path, id);
    }
    editedLastTime = edited;
    const changing = nextChange(repository, known, signal);
    watcher.onRan(outcome);
    watcher.onChange(await changing);
  }
}
