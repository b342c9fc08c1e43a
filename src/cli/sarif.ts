// A suggestion as SARIF 2.1.0, with what GitHub's code scanning needs of it.
import type { Place, Suggestion } from '../operations/suggest/index.ts';
import { VERSION } from '../system/bundle.ts';
import { digest } from '../system/files.ts';

const RULES = {
  'missing-required-test': {
    level: 'error',
    short: 'A required test is not in the list',
    full: 'The change can affect a test that is not among those to be run.',
    help: 'Add the test to the list of tests that are run.',
  },
  'untested-changed-file': {
    level: 'warning',
    short: 'No test is known for a changed file',
    full: 'A source file changed, and no test was found that the change can affect.',
    help: 'Add a test that uses the changed code, or tie one to it with a [[depends]] rule in .thresher.toml.',
  },
} as const;

export function toSarif({ missing, untested, reasons }: Suggestion): object {
  const rules = Object.entries(RULES).map(([name, { level, short, full, help }]) => ({
    id: `thresher/${name}`,
    shortDescription: { text: short },
    fullDescription: { text: full },
    help: { text: help },
    defaultConfiguration: { level },
  }));
  const results = [
    ...missing.map(({ test, ...place }) =>
      resultOf(
        'missing-required-test',
        place,
        `${test} is required, and not in the list: it ${reasons[test]}.`,
        test,
      ),
    ),
    ...untested.map((place) =>
      resultOf('untested-changed-file', place, `No test is known for ${place.file}.`),
    ),
  ];
  return {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'thresher', version: VERSION, rules } }, results }],
  };
}

function resultOf(rule: keyof typeof RULES, { file, line }: Place, text: string, test = ''): object {
  const uri = file.split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: `thresher/${rule}`,
    level: RULES[rule].level,
    // In a message, brackets make a link and braces a placeholder.
    message: { text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }],
    partialFingerprints: { primaryLocationLineHash: digest(JSON.stringify([rule, file, test])) },
  };
}
