// Tells the formats of coverage apart by how they start.
import { text } from 'node:stream/consumers';
import { Refusal } from '../report-error.ts';
import { parseGoProfile } from './go-profile.ts';
import { parseCoverageJson } from './json.ts';
import { parseLcov } from './lcov.ts';
import type { CoverageReport } from './report.ts';
import { parseCoverageXml } from './xml.ts';

type Syntax = 'xml' | 'json' | 'go' | 'lcov';

export interface Opened {
  /** Undefined for a file that is no coverage. */
  syntax?: Syntax;
  /** Without the bytes that a BOM or UTF-16 adds. */
  start: string;
  isUtf16: boolean;
  chunks: AsyncIterable<Buffer>;
}

const STARTS: [Syntax, RegExp][] = [
  ['json', /^(?:\{\s*["}]|\[\s*[{\]])/],
  ['go', /^mode:/i],
  ['lcov', /^(?:#.*[\r\n]\s*)*(?:TN|SF):/i],
];
const PEEKED_BYTES = 4096;

/** Reads nothing twice, so that a pipe will do. */
export async function peek(rest: AsyncGenerator<Buffer>): Promise<Opened> {
  let head = Buffer.alloc(0);
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    head = Buffer.concat([head, next.value]);
    if (head.length >= PEEKED_BYTES) break;
  }
  const start = head
    .toString('latin1', 0, PEEKED_BYTES)
    .replace(/^[\xbb-\xff]+|\0/g, '')
    .trimStart();
  const root = /<([a-z]+)/i.exec(start.replace(/<!--.*?-->/gs, ''))?.[1] ?? '';
  const isXml = start.startsWith('<') && /^(?:coverage|report)$/i.test(root);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    yield* rest;
  }
  const syntax = isXml ? 'xml' : STARTS.find(([, pattern]) => pattern.test(start))?.[0];
  return { syntax, start, isUtf16: (head[0] ?? 0) >= 0xfe, chunks: chunks() };
}

export async function parseCoverage({ syntax, start, isUtf16, chunks }: Opened): Promise<CoverageReport> {
  if (start.startsWith('<')) return parseCoverageXml(chunks);
  if (start === '') throw new Refusal('is empty. Check that the test run got as far as writing its report.');
  if (start.startsWith('SQLite format'))
    throw new Refusal("is coverage.py's own data. Make a report of it with `coverage json --show-contexts`.");
  if (!syntax) throw new Refusal('is no lcov, Cobertura, JaCoCo, coverage.py, Istanbul or Go report.');
  if (isUtf16) throw new Refusal('is in UTF-16. Save it as UTF-8, or have the tool write the file itself.');
  const content = await text(chunks);
  if (syntax === 'json') return parseCoverageJson(content);
  return (syntax === 'go' ? parseGoProfile : parseLcov)(rowsOf(content));
}

function* rowsOf(content: string): Generator<string> {
  for (const [row] of content.matchAll(/\S[^\r\n]*/g)) yield row.trimEnd();
}
