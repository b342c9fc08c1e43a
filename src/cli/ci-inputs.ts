// Reads what a workflow tells a CI step, by the rules of the options that mean the same.
import { InvalidArgumentError } from 'commander';
import type { Ending } from '../ci/host.ts';
import type { Inputs } from '../ci/inputs.ts';
import { isRecord } from '../model/collections.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { splitWords } from '../system/shell-words.ts';
import { toDuration, toOrder, toPercentage, toShard } from './schedule-options.ts';
import { toMinutes, toVerdicts } from './triage-options.ts';
import { toCount, toCountWithin, toDays } from './values.ts';

const SWITCH = { true: true, yes: true, on: true, 1: true, false: false, no: false, off: false, 0: false };
const ENDINGS: Record<string, Ending> = {
  success: 'success',
  failure: 'failure',
  cancelled: 'cancelled',
  // The tests never began.
  skipped: 'cancelled',
};

const READERS: { [Key in keyof Required<Inputs>]: (text: string) => Inputs[Key] } = {
  serverUrl: String,
  uiUrl: toUiUrl,
  token: String,
  githubToken: String,
  repo: String,
  baseRef: String,
  variant: String,
  workingDirectory: String,
  comment: oneOf({ auto: undefined, ...SWITCH }),
  triage: oneOf({ auto: undefined, ...SWITCH }),
  order: toOrder,
  budget: toDuration,
  shadow: toPercentage,
  shard: toShard,
  plan: String,
  args: splitWords,
  // A comma within braces belongs to its glob.
  junit: (text) => text.split(/\s*(?:\n|,(?![^{]*\}))\s*/).filter(Boolean),
  outcome: oneOf(ENDINGS),
  failOn: toVerdicts,
  respectQuarantine: oneOf(SWITCH),
  knownFlakySource: oneOf({ base: 'base', head: 'head' } as const),
  windowDays: toDays,
  verify: oneOf(SWITCH),
  rerunUnknown: toCountWithin(0, 3),
  rerunVerdicts: toVerdicts,
  rerunMaxTests: toCount,
  rerunTimeoutMinutes: toMinutes,
  rerunPrefix: splitWords,
};

/** The variables that are named otherwise than their input. */
const VARIABLES: Record<string, string> = {
  'server-url': 'THRESHER_SERVER',
  junit: 'THRESHER_JUNIT_GLOB',
  'window-days': 'THRESHER_STATS_WINDOW_DAYS',
};

/** The action hands over all its inputs as JSON. They hold tokens, so no test may see them. */
export function readGithubInputs(): Inputs {
  const given: unknown = JSON.parse(process.env.THRESHER_INPUTS || '{}');
  delete process.env.THRESHER_INPUTS;
  return readInputs((name) => [`The input ${name}`, isRecord(given) ? given[name] : undefined]);
}

export function readGitlabInputs(): Inputs {
  return readInputs((name) => {
    const variable = VARIABLES[name] ?? `THRESHER_${name.toUpperCase().replaceAll('-', '_')}`;
    return [variable, process.env[variable]];
  });
}

function readInputs(lookUp: (name: string) => [label: string, value: unknown]): Inputs {
  const entries = Object.entries(READERS).flatMap(([key, read]) => {
    const [label, value] = lookUp(key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`));
    const text = String(value ?? '').trim();
    try {
      return text === '' ? [] : [[key, read(text)]];
    } catch (error) {
      throw new ThresherError('usage', `${label} is "${text}". ${messageOf(error)}`);
    }
  });
  return Object.fromEntries(entries);
}

function toUiUrl(text: string): string {
  if (/^none$/i.test(text)) return 'none';
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? '')) return text;
  throw new InvalidArgumentError('Give an address that starts with https://, or none.');
}

function oneOf<Value>(choices: Record<string, Value>): (text: string) => Value {
  return (text) => {
    if (Object.hasOwn(choices, text.toLowerCase())) return choices[text.toLowerCase()] as Value;
    const words = Object.keys(choices).filter((word) => !/^(?:\d|yes|no|on|off)$/.test(word));
    throw new InvalidArgumentError(`Give one of ${words.join(', ')}.`);
  };
}
