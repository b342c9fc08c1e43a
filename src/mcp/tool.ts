import type { ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Workspace } from '../operations/workspace.ts';

export interface Call extends Workspace {
  /** Gives the agent's patterns back, unless one of them or of their files is outside the allowed roots. */
  reports(patterns: string[]): string[];
  /** The end of what the runners have printed. */
  output(): string;
}

export interface Tool<
  Input extends z.ZodRawShape = z.ZodRawShape,
  Output extends z.ZodRawShape = z.ZodRawShape,
> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  /** How many times the tests run, for the time limit. */
  rounds?(input: z.output<z.ZodObject<Input>>): number;
  run(
    input: z.output<z.ZodObject<Input>>,
    call: Call,
  ): Promise<z.input<z.ZodObject<Output>> & { warnings: string[]; next: string }>;
}

export function tool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  definition: Tool<Input, Output>,
): Tool {
  return definition as unknown as Tool;
}

/** It writes only caches, and asks no one but the team's own server. */
export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
/** It adds to thresher's own records. */
export const STORES: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
/** A project's tests may do anything. */
export const RUNS_TESTS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  openWorldHint: true,
};

export const BASE_REF = z
  .string()
  .min(1)
  .optional()
  .describe('Compare with the merge base of this ref. Default: the default branch.');
export const TEXTS = z.array(z.string());
export const COUNTS = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
