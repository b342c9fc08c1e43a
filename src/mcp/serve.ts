import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { VERSION } from '../system/bundle.ts';
import { Calls } from './calls.ts';
import { analyzeCoverageTool } from './tools/coverage.ts';
import { detectFlakyTests, getTestHistory } from './tools/history.ts';
import { predictPrRisk, trainRiskModel } from './tools/risk.ts';
import { recordTestRun, runTests, triageFailure } from './tools/running.ts';
import { explainTool, selectTests } from './tools/selection.ts';

const TOOLS = [
  runTests,
  selectTests,
  triageFailure,
  explainTool,
  analyzeCoverageTool,
  detectFlakyTests,
  recordTestRun,
  getTestHistory,
  trainRiskModel,
  predictPrRisk,
];

const INSTRUCTIONS =
  'After editing code, call run_tests in place of the whole suite: it runs the tests that the change can affect and says of each failure whether the change caused it. Each result ends with `next`, which says what to do then.';

const EVERY_INPUT = {
  repo_path: z
    .string()
    .min(1)
    .optional()
    .describe('Absolute path in the repository. Default: the one that the server was started for.'),
};
const EVERY_OUTPUT = {
  repo_path: z.string(),
  warnings: z.array(z.string()),
  cut: z.array(z.string()).optional().describe('What was left out to keep this short'),
  next: z.string(),
};
const ROOTS_TIMEOUT_MS = 5000;

/** Until the client closes stdin or the signal stops it. Either ends the calls that are under way. */
export async function serve(signal: AbortSignal): Promise<void> {
  const closing = new AbortController();
  const calls = new Calls(closing.signal);
  const connection = serveStdio(() => createServer(calls));
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    signal.addEventListener('abort', resolve);
  });
  closing.abort();
  await calls.settled();
  await connection.close();
}

function createServer(calls: Calls): McpServer {
  const server = new McpServer({ name: 'thresher', version: VERSION }, { instructions: INSTRUCTIONS });
  for (const tool of TOOLS) {
    const { name, title, description, annotations } = tool;
    const inputSchema = z.strictObject({ ...tool.input, ...EVERY_INPUT });
    const outputSchema = z.looseObject({ ...tool.output, ...EVERY_OUTPUT });
    server.registerTool(
      name,
      { title, description, annotations, inputSchema, outputSchema },
      (input, context) => calls.answer(tool, input, context, () => clientFolders(server)),
    );
  }
  return server;
}

/** Only clients of the 2025 protocol can be asked. */
async function clientFolders({ server }: McpServer): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
    return roots.flatMap(({ uri }) => (uri.startsWith('file:') ? fileURLToPath(uri) : []));
  } catch {
    return [];
  }
}
