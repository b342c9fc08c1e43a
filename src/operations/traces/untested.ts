// Finds the changed functions that no test enters, from the traces that a run leaves anyway.

import { changedPaths } from '../../change/change.ts';
import type { Routine } from '../../languages/anatomy.ts';
import { languageOf } from '../../languages/index.ts';
import { isGenerated } from '../../model/generated.ts';
import { activeAmong, type Suite, testsOf } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import { nameOfRoutine } from '../../model/trace.ts';
import { unpackRecording } from '../../store/packed-traces.ts';
import type { Survey } from '../survey.ts';
import { askStore } from '../workspace.ts';
import { recordingKey, scopeOf, type TraceRequest } from './setting.ts';

export interface UntestedFunction {
  file: string;
  function: string;
}

/** Call it once the run's traces are stored. It says nothing of a language with a suite that has none. */
export async function findUntested(survey: Survey, request: TraceRequest): Promise<UntestedFunction[]> {
  const changed = await changedRoutines(survey);
  const found: UntestedFunction[] = [];
  for (const language of new Set(changed.map(({ file }) => languageOf(file)?.name))) {
    const suites = activeAmong(survey.suites).filter((suite) => suite.language === language);
    const entered = await enteredBy(suites, survey, request);
    for (const { file, routine, outer } of changed) {
      if (!entered || languageOf(file)?.name !== language || entered.has(`all ${file} `)) continue;
      const isEntered = ({ id }: Routine): boolean => entered.has(`function ${file} ${id}`);
      if (isEntered(routine)) continue;
      // What lies inside a function that is never entered goes by that one's name.
      const { id } = outer.find((other) => !isEntered(other)) ?? routine;
      const name = nameOfRoutine(id);
      if (!found.some((other) => other.file === file && other.function === name))
        found.push({ file, function: name });
    }
  }
  return found;
}

async function changedRoutines({
  snapshot,
  checkout,
  sources,
  suites,
}: Survey): Promise<{ file: string; routine: Routine; outer: Routine[] }[]> {
  if (!snapshot) return [];
  const tests = new Set(suites.flatMap(testsOf));
  const files = changedPaths(snapshot, checkout).filter(
    (path) =>
      checkout.files.has(path) &&
      languageOf(path) &&
      !tests.has(path) &&
      !isTestSide(path) &&
      !isGenerated(path),
  );
  const isUnread = (file: string): boolean => {
    const [language, oldId] = [languageOf(file), snapshot.files.get(file)];
    return language !== undefined && oldId !== undefined && !sources.knowsAnatomy(language, file, oldId);
  };
  const contents = await snapshot.read(files.filter(isUnread));
  return files.flatMap((file) => {
    const [language, oldId] = [languageOf(file), snapshot.files.get(file)];
    if (!language) return [];
    const before = oldId ? sources.anatomy(language, file, oldId, contents.get(file))?.routines : [];
    const hashes = new Map(before?.map(({ id, hash }) => [id, hash]));
    const routines = sources.anatomy(language, file)?.routines ?? [];
    const around = ({ parent }: Routine): Routine[] => {
      const next = parent === undefined ? undefined : routines[parent];
      return next ? [...around(next), next] : [];
    };
    return routines.flatMap((routine) =>
      hashes.get(routine.id) === routine.hash ? [] : { file, routine, outer: around(routine) },
    );
  });
}

/** Older recordings count too, since a test whose pass was reused did not run again. */
async function enteredBy(
  suites: readonly Suite[],
  survey: Survey,
  request: TraceRequest,
): Promise<Set<string> | undefined> {
  if (suites.length === 0) return undefined;
  return askStore(survey.repository, async (store) => {
    const entered = new Set<string>();
    for (const suite of suites) {
      const key = await recordingKey(survey, suite, request);
      const stored = key && (await store.recordings(key, ['', scopeOf(survey.branches, false)]));
      if (!stored?.recordings.length) return undefined;
      for (const { packed } of stored.recordings)
        for (const input of unpackRecording(packed).inputs) entered.add(input.join(' '));
    }
    return entered;
  });
}
