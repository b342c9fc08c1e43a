// Adds the tracer's marks to a Go file. Every line stays where it is.
import { isTestFile } from '../../languages/go/conditions.ts';
import { type GoRoutine, routinesOf } from '../../languages/go/routines.ts';
import { type GoFile, isTest, isTestMain, parseGo } from '../../languages/go/syntax.ts';
import { baseName } from '../../model/paths.ts';
import { digest } from '../../system/files.ts';
import { channelNamesIn, wakingsIn } from './wakings.ts';

export interface Source {
  path: string;
  text: string;
}

export interface Marks {
  packageName: string;
  /** In the order of their cells. */
  routines: string[];
  edits: Edit[];
}

interface TracedSource extends Source {
  file: GoFile;
  routines: GoRoutine[];
}

type Edit = [start: number, text: string, replaces?: number];

/**
 * Throws where a file does not parse.
 * @param given those of one package, since one may have another's function run once
 */
export function marksOf(given: readonly Source[], detectsRaces: boolean): Marks[] {
  const sources = given.map((source): TracedSource => {
    const file = parseGo(source.text);
    return { ...source, file, routines: routinesOf(file) };
  });
  const wrapping = sources.flatMap((source) =>
    source.routines.flatMap(({ wraps }, at) => wraps.map((name) => ({ name, source, at }))),
  );
  const channels = channelNamesIn(sources.map(({ file }) => file.tokens));
  return sources.map((source) => {
    const { path, text, file, routines } = source;
    const { tokens } = file;
    const after = (position: number, code: string): Edit => {
      const token = tokens.at(position);
      return [token.start + token.text.length, code];
    };
    const edits = routines.flatMap((routine, at): Edit[] => {
      const { entries, fillings, declaration } = routine;
      const { body, names } = declaration;
      const cell = `${cellsOf(source)}[${at}]`;
      // A call would count against the function when the compiler decides whether to inline it.
      const mark = detectsRaces ? `thresherMark(&${cell});` : `${cell}=thresherNow;`;
      const wrappers = wrapping.filter((one) => one.name === names[0] && canSee(source, one.source));
      const inBody = (code: string): Edit[] => (body === undefined ? [] : [after(body, code)]);
      const beginsSpan = isTestFile(path) && isTest(declaration) && body !== undefined;
      return [
        // The function is itself a part of what its wrapper keeps.
        ...wrappers.flatMap((one) => inBody(filling(one.source, one.at))),
        ...(beginsSpan ? beginning(file, body, names[0] ?? '', mark) : inBody(mark)),
        ...entries.filter((open) => open !== body).map((open) => after(open, mark)),
        ...wakingsIn(tokens, routine, channels).map((position) => after(position, `;${mark}`)),
        ...(isTestFile(path) && isTestMain(declaration) ? inBody('defer thresherExit(0);') : []),
        ...fillings.map((position): Edit => [tokens.at(position).start, filling(source, at)]),
      ];
    });
    return {
      packageName: file.packageName,
      routines: routines.map(({ id }) => id),
      edits: [...edits, ...loggingExits(file), [text.length, declaringCells(source)]],
    };
  });
}

function declaringCells(source: TracedSource): string {
  const [cells, count] = [cellsOf(source), source.routines.length];
  return `
var ${cells} [${count}]uint32
var ${cells}Idle [${count}]thresherIdleness
var _ = thresherAdd(${JSON.stringify(source.path)}, ${cells}[:])
`;
}

/** `os.Exit` runs nothing that was deferred, so the log is written as its argument is worked out. */
function loggingExits({ tokens }: GoFile): Edit[] {
  return tokens.all.flatMap(({ text }, at): Edit[] => {
    if (text !== 'Exit' || tokens.join({ from: at - 2, to: at + 2 }) !== 'os . Exit (') return [];
    const { start, pair } = tokens.at(at + 1);
    return [
      [start + 1, 'thresherExit('],
      [tokens.at(pair).start, ')'],
    ];
  });
}

/** Starts a test's span, which ends after its subtests. An example has none, and no parameter. */
function beginning({ tokens }: GoFile, body: number, name: string, mark: string): Edit[] {
  const { from, to } = tokens.inside(tokens.at(body - 1).pair);
  const top = tokens.at(body).start + 1;
  if (from >= to) return [[top, `defer thresherBegin(${JSON.stringify(name)})();${mark}`]];
  const first = tokens.at(from);
  const isNamed = first.kind === 'name' && first.text !== '_';
  const t = isNamed ? first.text : 'thresherT';
  const code = `${t}.Cleanup(thresherBegin(${t}.Name()));${mark}`;
  if (!isNamed)
    return [
      [first.start, `${t} `, first.text === '_' ? 1 : 0],
      [top, code],
    ];
  // A parallel test waits for all the others first, and has not used what they ran.
  const waits = tokens.join({ from: body + 1, to: body + 6 }) === `${t} . Parallel ( )`;
  return [waits ? [tokens.at(body + 5).start + 1, `;${code}`] : [top, code]];
}

function filling(source: TracedSource, at: number): string {
  const line = JSON.stringify(`saved\t${source.path}\t${at}`);
  const [cell, idle] = [`&${cellsOf(source)}[${at}]`, `&${cellsOf(source)}Idle[${at}]`];
  return `defer thresherFilled(${cell},${idle},${line},thresherFilling(${idle}));`;
}

function canSee(user: TracedSource, owner: TracedSource): boolean {
  const isBuiltWith = isTestFile(user.path) || !isTestFile(owner.path);
  return isBuiltWith && user.file.packageName === owner.file.packageName;
}

function cellsOf({ path }: TracedSource): string {
  return `thresherCells${digest(baseName(path)).replace(/\W/g, '')}`;
}

export function withMarks(text: string, { edits }: Marks): string {
  let [result, at] = ['', 0];
  for (const [start, inserted, replaces = 0] of edits.toSorted(([one], [other]) => one - other)) {
    result += text.slice(at, start) + inserted;
    at = start + replaces;
  }
  return result + text.slice(at);
}
