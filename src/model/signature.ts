// Tells one way of failing from another.

export interface Way {
  /** The message with all that varies from run to run masked. Failures with one cause share it, whatever their test. */
  signature: string;
  /** The lines of the test that failed. Two assertions may well fail with the same words. */
  site?: string;
  /** The name of the file that raised the error. It tells failures apart where one is on no line of the test. */
  origin?: string;
}

const LONGEST_READ = 40_000;
const LONGEST_KEPT = 2000;

/** pytest marks the error itself among the source that it quotes. */
const PYTEST_ERROR = /^E {3,}(.*)$/gm;
const PYTEST_CRASH = /([^\s/\\]+\.py):\d+: [\w.]+$/;
const STACK_OR_NOISE =
  /^(?:at |❯ |\.\.\. \d+ |File ".*", line \d|Traceback \(|>? ?\d* ?\||(?:===|---) [A-Z]+\b|Error Trace:|Test:\s|\S+\.go:\d+$|Failed$)/;
const GO_PLACE = /^\S+_test\.go:\d+: ?/;

const WORD = /[^\s'"`()[\]<>,;=]+/g;
const TEMPORARY = /(?:^|[\\/])(?:_?te?mp|var[\\/]folders|dev[\\/]shm|pytest-of-[^\\/]+)[\\/]/i;
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const MASKS: readonly [RegExp, string][] = [
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/\b0x[\da-f]+(?:\.{3}[\da-f]*)?|(?<=\w@)[\da-f]{4,16}\b/gi, '<address>'],
  [/\b(?=[\da-f]{0,63}\d)(?=[\da-f]{0,63}[a-f])[\da-f]{8,128}\b/gi, '<id>'],
  [/(?:(?<![\w)\]])-)?\d+(?:,\d{3}\b)*(?:\.\d+)*(?:e[+-]?\d+)?/g, '#'],
  [/(?:#[-/]#[-/]#[T ])?#:#:#(?: ?(?:Z|UTC|GMT)\b)?(?: ?[+-]#(?::#)?)?/g, '<time>'],
  [
    new RegExp(`\\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?(?:# ${MONTH}|${MONTH} #)`, 'g'),
    '<time>',
  ],
  [/(?:#[hm]){0,2}# ?(?:[nuµm]?s|secs?|(?:milli)?seconds?|minutes?)\b/g, '<time>'],
];

export function signatureOf(message = ''): string {
  return masked(headlineOf(message.slice(0, LONGEST_READ).replaceAll('\r\n', '\n')));
}

/** @param source the text of the test's file, which the message's line numbers point into */
export function wayOf(message = '', file?: string, source?: string): Way {
  const site = siteOf(message.slice(0, LONGEST_READ), file, source);
  const origin = PYTEST_CRASH.exec(message.trimEnd().slice(-300))?.[1];
  return { signature: signatureOf(message), ...(site && { site }), ...(origin && { origin }) };
}

export function isSameWay(one: Way, other: Way): boolean {
  const key = one.site && other.site ? 'site' : 'origin';
  return one.signature === other.signature && (!one[key] || !other[key] || one[key] === other[key]);
}

function headlineOf(message: string): string {
  const errors = [...message.matchAll(PYTEST_ERROR)].map(([, text = '']) => text.trim());
  if (errors.length > 0) return errors.filter(Boolean).join('\n');
  const lines = (message.split(/^goroutine \d+ \[/m, 1)[0] ?? '')
    .split('\n')
    .map((line) => line.trim().replace(GO_PLACE, ''))
    .filter((line) => line && !STACK_OR_NOISE.test(line));
  // A JUnit report has the summary first, and then once more after the error's type.
  const [first = ''] = lines;
  const again = lines.findIndex((line) => line.endsWith(`: ${first}`));
  const isRepeated = again > 0 && lines.slice(1, again).every((line, at) => line === lines[again + 1 + at]);
  return lines.slice(isRepeated ? again : 0).join('\n');
}

function masked(text: string): string {
  const withoutPaths = text.replace(WORD, (word) => (TEMPORARY.test(word) ? '<tmp>' : word));
  return MASKS.reduce((result, [pattern, mask]) => result.replace(pattern, mask), withoutPaths)
    .replace(/[^\S\n]+/g, ' ')
    .slice(0, LONGEST_KEPT);
}

/** The text of the lines, since an edit above them moves their numbers. */
function siteOf(message: string, file = '', source?: string): string {
  const name = file.slice(file.lastIndexOf('/') + 1);
  const lines = source?.split('\n') ?? [];
  const failing = (name ? message.split(name).slice(1) : []).flatMap(
    (rest) => lines[Number(/^(?::|", line )(\d+)/.exec(rest)?.[1]) - 1]?.trim() || [],
  );
  // Go reports the cases of a table under one test, and from one line.
  const subtests = [...message.matchAll(/--- FAIL: [^\s/]+\/(\S+)/g)].map(([, subtest = '']) => subtest);
  return [...new Set([...failing.map(masked), ...subtests])].sort().join('\n').slice(0, LONGEST_KEPT);
}
