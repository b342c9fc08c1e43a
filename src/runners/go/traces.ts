// Turns the lines of probes/go/probe.go into a recording's logs.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { isTestFile } from '../../languages/go/conditions.ts';
import { getOrCreate } from '../../model/collections.ts';
import { childOf, parentOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Input } from '../../model/trace.ts';
import type { Tracing } from '../runner.ts';
import { TraceLog } from '../trace-log.ts';
import { detailsOf } from './details.ts';
import type { Events } from './events.ts';
import type { Overlay } from './overlay.ts';

export function writeTraces(
  suite: Suite,
  root: string,
  tracing: Tracing,
  overlay: Overlay,
  events: Events,
): void {
  const { tests } = detailsOf(suite);
  const known = new Map<string, Input[]>();
  const functionAt = (path: string, at: string): Input => [
    'function',
    path,
    overlay.files.get(path)?.routines[Number(at)] ?? '',
  ];
  const inputsOf = (line: string): Input[] => {
    const [kind = '', name = '', at = ''] = line.split('\t');
    if (kind === 'code') return [functionAt(name, at)];
    if (kind === 'variable') return [['variable', '', name]];
    if (kind === 'program') return [['program', '', basename(name)]];
    const absolute = resolve(...name.split('\0'));
    const path = toRepositoryPath(root, absolute);
    if (path === undefined) return [];
    if (kind === 'probe') return [['probe', path, '']];
    const isFolder = existsSync(absolute) && statSync(absolute).isDirectory();
    return [[isFolder ? 'list' : 'read', path, '']];
  };

  for (const name of readdirSync(overlay.logs)) {
    const lines = readFileSync(join(overlay.logs, name), 'utf8').split('\n').slice(0, -1);
    const loaded = lines.flatMap((line) => (line.startsWith('load\t') ? line.slice('load\t'.length) : []));
    const files = loaded.filter((path) => isTestFile(path) && tests[path]);
    const dir = parentOf(files[0] ?? '');
    if (files.length === 0 || events.outcomeOf(dir) === undefined || events.wasCutShort(dir)) continue;
    const log = new TraceLog(name);
    const fileOf = new Map(files.flatMap((file) => tests[file]?.map((test) => [test, file] as const) ?? []));
    for (const file of files) log.plan(file, tests[file] ?? []);
    for (const path of loaded) log.share([['load', path, ''], ...(overlay.files.get(path)?.inputs ?? [])]);

    // The lines of what a span used come first, and then one that names the span: `test`, `saved` or `rest`.
    let used: Input[] = [];
    for (const line of lines) {
      const [kind, subject = '', at = ''] = line.split('\t');
      const file = fileOf.get(subject);
      if (kind === 'load') continue;
      if (kind === 'rest') log.share(used);
      else if (kind === 'saved') log.fill(functionAt(subject, at), used);
      else if (kind !== 'test') {
        const inputs = getOrCreate(known, line, inputsOf);
        if (kind === 'shared open') log.share(inputs);
        else used.push(...inputs);
        continue;
      } else if (file) log.end(file, subject, [...used, ...unlogged(dir, subject, events)]);
      used = [];
    }
    log.save(tracing, dir);
  }
}

function unlogged(dir: string, test: string, events: Events): Input[] {
  const gaps: Input[] = events.skipsAPart(dir, test) ? [['unseen', '', 'a subtest skipped itself']] : [];
  // A fuzz test's seeds are read before it starts.
  return test.startsWith('Fuzz') ? [...gaps, ['tree', childOf(dir, `testdata/fuzz/${test}`), '']] : gaps;
}
