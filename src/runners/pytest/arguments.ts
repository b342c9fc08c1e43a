import { addTo } from '../../model/collections.ts';
import { splitWords } from '../../system/shell-words.ts';

export interface Arguments {
  /** The values of each option, in order; '' for an option without one. */
  options: Map<string, string[]>;
  /** Paths and node IDs. */
  targets: string[];
  /** Words after an option of some plugin: each is that option's value, or a target. */
  unclear: string[];
  /** The words less the targets. */
  withoutTargets: string[];
}

const SHORT_WITH_VALUE = 'kmpcornW';
const SHORT_FLAGS = 'xsvqlhVdf';
const WITH_VALUE = new RegExp(
  `^--(?:${[
    'ignore|ignore-glob|deselect|rootdir|confcutdir|config-file|override-ini|basetemp|import-mode|assert',
    'doctest-glob|doctest-report|maxfail|capture|tb|show-capture|color|code-highlight|verbosity|pdbcls|debug',
    'durations|durations-min|junit-?xml|junit-prefix|pythonwarnings|report-chars|log-[\\w-]+|lfnf',
    'numprocesses|maxprocesses|dist|tx|cov|cov-(?:report|config|fail-under|context|precision)',
    'ds|dc|envfile|timeout|reruns|html|asyncio-mode',
  ].join('|')})$`,
);
const FLAG = new RegExp(
  `^--(?:${[
    'pyargs|noconftest|doctest-(?:modules|ignore-import-errors|continue-on-failure)|collect-in-virtualenv',
    'strict(?:-\\w+)?|verbose|quiet|exitfirst|showlocals|runxfail|full-trace|disable-[\\w-]+|no-[\\w-]+',
    'lf|ff|nf|sw|last-failed|failed-first|stepwise|cache-clear|co|collect-only|continue-on-collection-errors',
    'cov-(?:branch|append|reset)|pdb|setup-show|keep-duplicates',
  ].join('|')})$`,
);
const SHORT_NAMES: Record<string, string> = {
  '--config-file': '-c',
  '--override-ini': '-o',
  '--pythonwarnings': '-W',
};

export function parseArguments(words: readonly string[]): Arguments {
  const parsed: Arguments = { options: new Map(), targets: [], unclear: [], withoutTargets: [] };
  let waiting: string | undefined;
  let afterUnknown = false;
  for (const [index, word] of words.entries()) {
    if (word === '--') {
      parsed.targets.push(...words.slice(index + 1));
      break;
    }
    if (word.startsWith('-')) {
      const { name, value, takesValue } = readOption(word);
      addTo(parsed.options, name, value ?? '');
      waiting = value === undefined && takesValue ? name : undefined;
      afterUnknown = value === undefined && takesValue === undefined;
    } else if (waiting) {
      parsed.options.get(waiting)?.splice(-1, 1, word);
      waiting = undefined;
    } else if (afterUnknown) {
      parsed.unclear.push(word);
      afterUnknown = false;
    } else {
      parsed.targets.push(word);
      continue;
    }
    parsed.withoutTargets.push(word);
  }
  return parsed;
}

function readOption(word: string): { name: string; value: string | undefined; takesValue?: boolean } {
  if (word.startsWith('--')) {
    const [name = '', value] = word.split(/=(.*)/s);
    const takesValue = WITH_VALUE.test(name) || (FLAG.test(name) ? false : undefined);
    return { name: SHORT_NAMES[name] ?? name, value, takesValue };
  }
  // Short flags run together, and the last may take a value: `-xvk name`, `-n2`.
  const [letter = '', ...rest] = word.replace(new RegExp(`^-[${SHORT_FLAGS}]*`), '');
  if (letter === '') return { name: word, value: undefined, takesValue: false };
  const value = rest.join('').replace(/^=/, '') || undefined;
  return { name: `-${letter}`, value, takesValue: SHORT_WITH_VALUE.includes(letter) || undefined };
}

/** The file or folder of a node ID. */
export function pathOfTarget(target: string): string {
  return target.replace(/::.*/s, '');
}

/** As Python's `shlex.split`: quotes count, but a shell's operators and comments are plain text. */
export function splitSetting(text: string): string[] {
  return splitWords(
    text.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\.|([;|&()<>#])/gs, (whole, sign) =>
      sign ? `\\${sign}` : whole,
    ),
  );
}
