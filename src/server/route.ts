// One description of a route guards it, checks what it is sent, and documents it.
import type * as z from 'zod';
import { allows, type Level } from '../model/access.ts';
import type { ResultIndex } from '../operations/history/result-index.ts';
import type { Store } from '../store/store.ts';
import type { TeamDatabase } from '../store/team/index.ts';
import { Refusal } from './refusal.ts';

/** What a token may do. */
export interface Grant {
  access: Level;
  /** Undefined for the administrator. */
  repo?: string;
  /** For the log. */
  tokenId: string;
}

export interface Visit<Query, Body> {
  database: TeamDatabase;
  store: Store;
  index: ResultIndex;
  grant: Grant;
  /** The path's `{project}`, which the token has been checked against. */
  repo: string;
  /** The path's `{id}`. */
  id: string;
  query: Query;
  body: Body;
  /** The fields that a tolerant route left out. */
  ignored: string[];
  maxBytes: number;
}

export interface Route<
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType = z.ZodType,
  Answer extends z.ZodType = z.ZodType,
> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** As OpenAPI writes it. */
  path: string;
  summary: string;
  needs: Level;
  query?: Query;
  body?: Body;
  /** The body is `multipart/form-data`, and each of its files is among `files`, whatever its field is called. */
  isForm?: boolean;
  /** Fields that it does not know are named in its answer. Any other route refuses them. */
  isTolerant?: boolean;
  answer: Answer;
  handle(visit: Visit<z.output<Query>, z.output<Body>>): Promise<z.output<Answer>>;
}

export const PROJECT = '/v1/projects/{project}';

export function route<Query extends z.ZodObject, Body extends z.ZodType, Answer extends z.ZodType>(
  description: Route<Query, Body, Answer>,
): Route {
  return description;
}

export function demand({ access }: Grant, needed: Level, what = 'This'): void {
  if (allows(access, needed)) return;
  const token = needed === 'admin' ? "the administrator's token" : `a token with ${needed} access`;
  throw new Refusal('forbidden', `${what} needs ${token}, and this one has ${access} access.`);
}

/** Runs are ordered by when they started, so one from the future would outlast those that follow it. */
export function notAfterNow(time: Date): Date {
  return new Date(Math.min(time.getTime(), Date.now()));
}
