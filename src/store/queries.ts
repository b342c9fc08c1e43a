// All that the store loads only when it is asked for.
export { saveCoverage } from './coverage.ts';
export { addRechecks, failuresOf, investigate } from './failures.ts';
export { failingOrder } from './file-orders.ts';
export { readDetections, readFlakes, saveDetections } from './flakes.ts';
export { findTests, recentRuns, resultsOf, testHistory, testTallies } from './history.ts';
export { pastFailures } from './past-failures.ts';
export { readFlakyPolicy, readQuarantine, saveFlakyPolicy, saveQuarantine } from './quarantine.ts';
export { saveRun } from './save-run.ts';
export { saveShadowResult, shadowRuns } from './shadow-runs.ts';
