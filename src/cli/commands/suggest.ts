import { type Command, Option } from 'commander';
import { unique } from '../../model/collections.ts';
import { EXIT } from '../../model/errors.ts';
import { counted, listed } from '../../model/wording.ts';
import type { Suggestion, SuggestRequest } from '../../operations/suggest/index.ts';
import { asMarkdown, type Block } from '../document.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { toName } from '../values.ts';
import { addChangeOptions, addScopeOptions, interruptibly } from '../workspace.ts';

type Options = SuggestRequest & { output: 'markdown' | 'json' | 'sarif'; json?: boolean };

const SUGGEST_EXAMPLES = `
Examples:
  git diff origin/main... | thresher suggest --diff -
  thresher suggest --diff pr.diff --test-files tests.txt --mode gate --output sarif`;

const LOCAL_EXAMPLES = `
Examples:
  thresher local
  thresher local --base develop --mode gate`;

export function registerSuggest(program: Command): void {
  const suggest = program
    .command('suggest')
    .description('Sort the tests into required, recommended and optional for a diff')
    .requiredOption('--diff <file>', 'a unified diff, or - for stdin', toName);
  addSuggestOptions(addScopeOptions(suggest), SUGGEST_EXAMPLES);
  const local = program.command('local').description("The same for this checkout's own change");
  addSuggestOptions(addChangeOptions(local), LOCAL_EXAMPLES);
}

function addSuggestOptions(command: Command, examples: string): void {
  const choice = (flags: string, description: string, ...choices: string[]): Option =>
    new Option(flags, description).choices(choices).default(choices[0]);
  command
    .option(
      '--test-files <file>',
      "the tests that are run, one path to a line (default: the checkout's)",
      toName,
    )
    .addOption(
      choice('--mode <mode>', 'a gate exits 2 if a required test is not in the list', 'suggest', 'gate'),
    )
    .addOption(choice('--output <format>', 'how to print it', 'markdown', 'json', 'sarif'))
    .option('--json', 'the same as --output json')
    .addOption(
      choice(
        '--config-changes <effect>',
        'with normal, settings and dependencies select nothing',
        'broad',
        'normal',
      ),
    )
    .option('--no-trace', 'select from the import graph alone')
    .optionsGroup('A model:')
    .option(
      '--llm',
      "send the diff and the tests' names to an OpenAI-compatible model, which may raise tests",
    )
    .option('--llm-model <name>', 'default: THRESHER_LLM_MODEL, or gpt-4o-mini', toName)
    .option('--llm-base-url <url>', "default: THRESHER_LLM_BASE_URL, OPENAI_BASE_URL, or OpenAI's", toName)
    .option('--llm-api-key <key>', 'better left to THRESHER_LLM_API_KEY or OPENAI_API_KEY')
    .optionsGroup('Options:')
    .addHelpText('after', examples)
    .action(async ({ output: asked, json, ...request }: Options) => {
      const output = json ? 'json' : asked;
      const suggestion = await interruptibly(async (caller) => {
        const { suggest } = await import('../../operations/suggest/index.ts');
        return suggest({ ...request, findsUntested: output !== 'markdown' }, caller);
      });
      if (output === 'markdown') print(asMarkdown(blocksOf(suggestion)));
      else printJson(output === 'json' ? suggestion : (await import('../sarif.ts')).toSarif(suggestion));
      warn(suggestion.warnings);
      if (!suggestion.gate_failed) return;
      const tests = suggestion.missing.map(({ test }) => test);
      const lacker = request.testFiles === undefined ? 'git does not track' : 'the list lacks';
      tell(`The gate failed: ${lacker} ${counted(tests.length, 'required test')}, ${listed(tests)}.`, 'red');
      process.exitCode = EXIT.badInput;
    });
}

function blocksOf(suggestion: Suggestion): Block[] {
  const { required, recommended, optional, missing, reasons, reasoning, estimated_savings_pct } = suggestion;
  const section = (heading: string, items: string[]): Block[] =>
    items.length > 0 ? [{ heading }, { items }] : [];
  const explained = (heading: string, tests: string[]): Block[] => {
    const [only, ...others] = unique(tests.map((test) => reasons[test]));
    if (tests.length < 2 || others.length > 0)
      return section(
        heading,
        tests.map((test) => `${test}: ${reasons[test]}`),
      );
    return [{ heading }, { text: `For each: ${only}.` }, { items: tests }];
  };
  return [
    { text: reasoning },
    ...explained('Required (must run)', required),
    ...section(
      'Missing from the list',
      missing.map(({ test }) => test),
    ),
    ...explained('Recommended', recommended),
    ...section('Optional (can skip)', optional),
    { text: `Estimated CI time savings: ${estimated_savings_pct}%`, style: 'bold' },
  ];
}
