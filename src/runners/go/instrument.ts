// Adds the tracer's marks to a Go file. Every line stays where it is.
import { type GoRoutine, routinesOf } from '../../languages/go/routines.ts';
import { type GoFile, isTest } from '../../languages/go/syntax.ts';
import { baseName } from '../../model/paths.ts';
import { digest } from '../../system/files.ts';

export interface TracedSource {
  path: string;
  text: string;
  file: GoFile;
  routines: GoRoutine[];
}

type Edit = [start: number, text: string, replaces?: number];

export function toTracedSource(path: string, text: string, file: GoFile): TracedSource {
  return { path, text, file, routines: routinesOf(file) };
}

/** @param sources those of one package, since one may have another's function run once */
export function instrument(sources: readonly TracedSource[], detectsRaces: boolean): string[] {
  const wrapping = sources.flatMap((source) =>
    source.routines.flatMap(({ wraps }, at) => wraps.map((name) => ({ name, source, at }))),
  );
  return sources.map((source) => {
    const { path, text, file, routines } = source;
    const { tokens } = file;
    const isTestFile = path.endsWith('_test.go');
    const edits = routines.flatMap(({ entries, fillings, declaration }, at): Edit[] => {
      const cell = `${cellsOf(source)}[${at}]`;
      // A plain store costs the least of what decides whether a function is inlined.
      const mark = detectsRaces ? `thresherMark(&${cell});` : `${cell}=thresherNow;`;
      const { body, names, receiver } = declaration;
      const wrappers = wrapping.filter((one) => one.name === names[0] && canSee(source, one.source));
      const inBody = (code: string): Edit[] =>
        body === undefined ? [] : [[tokens.at(body).start + 1, code]];
      const beginsSpan = isTestFile && isTest(declaration) && body !== undefined;
      return [
        // The function is itself a part of what its wrapper keeps.
        ...wrappers.flatMap((one) => inBody(filling(one.source, one.at))),
        ...(beginsSpan ? beginning(file, body, names[0] ?? '', mark) : inBody(mark)),
        ...entries.flatMap((open): Edit[] => (open === body ? [] : [[tokens.at(open).start + 1, mark]])),
        ...(isTestFile && !receiver && names[0] === 'TestMain' ? inBody('defer thresherExit(0);') : []),
        ...fillings.map((position): Edit => [tokens.at(position).start, filling(source, at)]),
      ];
    });
    const exits = tokens.all.flatMap((_, at): Edit[] => {
      if (tokens.text(at) !== 'Exit' || tokens.join({ from: at - 2, to: at + 2 }) !== 'os . Exit (')
        return [];
      const { start, pair } = tokens.at(at + 1);
      return [
        [start + 1, 'thresherExit('],
        [tokens.at(pair).start, ')'],
      ];
    });
    const cells = `\nvar ${cellsOf(source)} [${routines.length}]uint32\nvar _ = thresherAdd(${JSON.stringify(path)}, ${cellsOf(source)}[:])\n`;
    return apply(text, [...edits, ...exits]) + cells;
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
  return `defer thresherFilled(&${cellsOf(source)}[${at}],${line},thresherFilling());`;
}

function canSee(user: TracedSource, owner: TracedSource): boolean {
  const isBuiltWith = user.path.endsWith('_test.go') || !owner.path.endsWith('_test.go');
  return isBuiltWith && user.file.packageName === owner.file.packageName;
}

function cellsOf({ path }: TracedSource): string {
  return `thresherCells${digest(baseName(path)).replace(/\W/g, '')}`;
}

function apply(text: string, edits: readonly Edit[]): string {
  let [result, at] = ['', 0];
  for (const [start, inserted, replaces = 0] of edits.toSorted(([one], [other]) => one - other)) {
    result += text.slice(at, start) + inserted;
    at = start + replaces;
  }
  return result + text.slice(at);
}
