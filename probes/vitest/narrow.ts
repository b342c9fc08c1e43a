import type { Vitest } from './api.ts';

/** A part of the suite cannot reach a coverage threshold that was set for the whole. */
export function narrow(vitest: Vitest, isWanted: (file: string) => boolean): void {
  vitest.config.coverage.thresholds = undefined;
  const keep = (found: string[]): string[] => found.filter(isWanted);
  for (const project of vitest.projects) {
    const findAll = project.globTestFiles.bind(project);
    project.globTestFiles = async (filters) => {
      const found = await findAll(filters);
      if (Array.isArray(found)) return keep(found);
      return { testFiles: keep(found.testFiles), typecheckTestFiles: keep(found.typecheckTestFiles) };
    };
  }
}
