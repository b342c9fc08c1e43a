// All that the store loads only when it is asked for.
export { addRechecks, failuresOf, investigate } from './failures.ts';
export { readDetections, readFlakes, saveDetections } from './flakes.ts';
export { findTests, recentRuns, searchedRuns, testHistory } from './history.ts';
export { pastFailures } from './past-failures.ts';
export { readQuarantine, saveQuarantine } from './quarantine.ts';
export { saveRun } from './save-run.ts';
export { saveShadowResult, shadowRuns } from './shadow-runs.ts';
