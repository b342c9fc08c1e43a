// The program that `audit` starts in its scratch copy. It reads a request on stdin and answers on stdout.
import { json } from 'node:stream/consumers';
import { ThresherError } from '../model/errors.ts';
import { runTrial } from '../operations/audit/run-trial.ts';
import { inWorkspace } from './workspace.ts';

const request = (await json(process.stdin)) as Parameters<typeof runTrial>[0];
try {
  process.stdout.write(JSON.stringify(await inWorkspace((workspace) => runTrial(request, workspace))));
} catch (error) {
  if (!(error instanceof ThresherError)) throw error;
  process.stdout.write(JSON.stringify({ error: { code: error.code, message: error.message } }));
}
