import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { cliPath, type Project } from '../support/project.ts';
import { Client } from '../toolchains/node_modules/@modelcontextprotocol/client/dist/index.mjs';
import { StdioClientTransport } from '../toolchains/node_modules/@modelcontextprotocol/client/dist/stdio.mjs';

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  roots?: string[];
  protocol?: 'legacy' | '2026-07-28';
}

/** The official client, connected to `thresher mcp`. It checks each result against the tool's schema. */
export async function agentIn(
  project: Project,
  { cwd = project.root, env, roots, protocol = 'legacy' }: Options = {},
) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: roots ? { roots: {} } : {},
      versionNegotiation: { mode: protocol === 'legacy' ? protocol : { pin: protocol } },
    },
  );
  if (roots)
    client.setRequestHandler('roots/list', () => ({
      roots: roots.map((path) => ({ uri: pathToFileURL(path).href })),
    }));
  // A line on stdout that is no message of the protocol ends up here.
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  const own = { ...project.env, CLAUDE_PROJECT_DIR: '', ...env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cliPath(), 'mcp'], cwd, env: own }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();

  const ask = async (name: string, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, { timeout: 150_000, ...options });
    expect(errors).toEqual([]);
    expect(result.content[0].text.length).toBeLessThan(8000);
    return result;
  };
  return {
    client,
    tools,
    async call(name: string, args = {}, options = {}) {
      const { isError, content, structuredContent } = await ask(name, args, options);
      if (isError) throw new Error(content[0].text);
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    },
    async refusal(name: string, args = {}) {
      const { isError, content } = await ask(name, args);
      expect(isError).toBe(true);
      return content[0].text.startsWith('{')
        ? JSON.parse(content[0].text).error
        : { message: content[0].text };
    },
  };
}
