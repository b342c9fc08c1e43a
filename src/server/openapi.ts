// The OpenAPI document, made from the schemas that check each request.
import * as z from 'zod';
import { VERSION } from '../system/bundle.ts';
import { REFUSAL_CODES } from './refusal.ts';
import type { Route } from './route.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const PATH_PARAMETERS: Record<string, string> = {
  project: "The repository's name, with / written as %2F",
  id: 'The ID, percent-encoded',
};

const refusal = z.object({ error: z.object({ code: z.enum(REFUSAL_CODES), message: z.string() }) });

export function describeApi(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {
    '/healthz': {
      get: {
        summary: 'Whether this replica reaches its database',
        security: [],
        responses: responsesOf(json(z.object({ status: z.literal('ok') }))),
      },
    },
    '/metrics': {
      get: {
        summary: 'Metrics for Prometheus',
        'x-access': 'read',
        responses: responsesOf({ 'text/plain': {} }),
      },
    },
  };
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(route) };
  return {
    openapi: '3.1.0',
    info: {
      title: 'thresher',
      version: VERSION,
      description: '`x-access` is the least access that a token needs.',
    },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { refusal: { description: 'Refused, with the cause', content: json(refusal) } },
    },
  };
}

function operationOf({ path, summary, needs, query, body, isForm, answer }: Route): object {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => {
    return {
      name,
      in: 'path',
      required: true,
      description: PATH_PARAMETERS[name],
      schema: { type: 'string' },
    };
  });
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => {
    return { name, in: 'query', required: required.includes(name), schema };
  });
  const type = isForm ? 'multipart/form-data' : 'application/json';
  return {
    summary,
    'x-access': needs,
    tags: [path.includes('/store/') ? "thresher's own clients" : 'API'],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: { [type]: { schema: schemaOf(body) } } },
    responses: responsesOf(json(answer)),
  };
}

function responsesOf(content: object): object {
  return { 200: { description: 'Done', content }, default: { $ref: '#/components/responses/refusal' } };
}

function json(schema: z.ZodType): object {
  return { 'application/json': { schema: schemaOf(schema) } };
}

/** An answer is described by its input side too, since that is what a client parses. */
function schemaOf(schema: z.ZodType): Schema {
  const { $schema: _, ...own } = z.toJSONSchema(schema, { io: 'input' });
  return own;
}
