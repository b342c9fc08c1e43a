import { isWorkflow, roleOf } from '../change/roles.ts';
import { buildGraphs } from '../graph/build.ts';
import { FileTree } from '../languages/file-tree.ts';
import { languageOfManifest } from '../languages/index.ts';
import { unique } from '../model/collections.ts';
import { messageOf } from '../model/errors.ts';
import { globMatcher } from '../model/globs.ts';
import { activeAmong, type Suite, suiteLabel, testsOf } from '../model/suite.ts';
import { listed } from '../model/wording.ts';
import { type BlindSpot, findBlindSpots } from '../selection/blind-spots.ts';
import { projectOf } from '../selection/projects.ts';
import { describeIdleRules } from '../selection/rule-patterns.ts';
import { storePath } from '../store/open.ts';
import { hasServer, serverOf } from '../store/remote/address.ts';
import { shellQuote } from '../system/shell.ts';
import { projectFolders, type Survey, type SurveyRequest, takeSurvey } from './survey.ts';
import { askStore, type Workspace } from './workspace.ts';

export interface Diagnosis {
  repo: string;
  root: string;
  config: string | null;
  base: { ref: string; commit: string } | null;
  store: string;
  suites: { runner: string; dir: string; command: string; test_files: number; skipped_steps: string[] }[];
  /** What is missing, each with its fix. */
  problems: string[];
  /** A change to one of these runs every test of its suite or project. */
  full_run_files: { file: string; selects: string; why: string }[];
  /** Code that makes tests run on changes that they do not import, the widest first. */
  blind_spots: BlindSpot[];
  /** Rules for `.thresher.toml` that would narrow the selection, if what they state is true. */
  suggestions: { when: string; rule: string }[];
}

export async function doctor(request: SurveyRequest, workspace: Workspace): Promise<Diagnosis> {
  const survey = await takeSurvey(request, workspace);
  const { repository, base, suites, sources } = survey;
  const tree = FileTree.of(survey.checkout);
  const graphs = activeAmong(suites).flatMap((suite) => buildGraphs(suite, tree, sources));
  sources.save();
  const fullRunFiles = findFullRunFiles(survey, tree);
  const store = await examineStore(survey);
  return {
    repo: await survey.repoName(),
    root: repository.root,
    config: survey.head.file ?? null,
    base: base.commit === undefined ? null : base,
    store: store.name,
    suites: suites.map((suite) => ({
      runner: suite.runner,
      dir: suite.dir,
      command: suite.command.map(shellQuote).join(' '),
      test_files: testsOf(suite).length,
      skipped_steps: suite.skippedSteps ?? [],
    })),
    problems: [
      ...(suites.length === 0
        ? ['No tests were found. Name their runner in a [[runner]] table of .thresher.toml.']
        : []),
      ...(base.commit === undefined ? [`Everything runs, because ${base.problem}.`] : []),
      ...suites.flatMap(problemsOf),
      ...describeIdleRules(survey.head.config, suites),
      ...store.problems,
    ],
    full_run_files: fullRunFiles,
    blind_spots: findBlindSpots(graphs),
    suggestions: suggestRules(survey, fullRunFiles),
  };
}

async function examineStore({ repository, repoName }: Survey): Promise<{ name: string; problems: string[] }> {
  let name = hasServer() ? 'a server' : storePath(repository.stateDir);
  try {
    if (hasServer()) {
      const server = serverOf();
      name = server.url;
      const { version, access } = await (await import('../store/remote/remote-store.ts')).askSession(server);
      name += ` (thresher ${version}, with ${access} access)`;
    }
    await askStore(repository, async (store) => store.flakyPolicy(await repoName()));
    return { name, problems: [] };
  } catch (error) {
    return { name, problems: [messageOf(error)] };
  }
}

function problemsOf(suite: Suite): string[] {
  const label = suiteLabel(suite);
  return [
    suite.unavailable && `Cannot run ${label}: ${suite.unavailable}.`,
    suite.leftOut && `${label} is left out: ${suite.leftOut}.`,
    suite.doubt && `${label} always runs whole, because ${suite.doubt}.`,
    ...suite.groups.map(
      ({ tests, imports: { doubt } }) =>
        doubt && `${label} runs ${listed(tests)} on every change, because ${doubt}.`,
    ),
  ].filter((problem): problem is string => Boolean(problem));
}

const WHY = { tooling: 'tooling', foreign: 'in a language that thresher does not read' };

function findFullRunFiles({ checkout, suites, head }: Survey, tree: FileTree): Diagnosis['full_run_files'] {
  const files = new Map<string, Diagnosis['full_run_files'][number]>();
  const projects = projectFolders(tree, suites);
  const isDeclaredGenerated = globMatcher(head.config.generated);
  for (const file of checkout.files.keys()) {
    const role = roleOf(
      file,
      { isDeclaredGenerated, suites },
      isWorkflow(file) ? [checkout.read(file) ?? ''] : [],
    );
    if ((role !== 'tooling' && role !== 'foreign') || languageOfManifest(file)) continue;
    const project = projectOf(file, projects);
    files.set(file, { file, selects: project ? `the project in ${project}` : 'every test', why: WHY[role] });
  }
  for (const suite of activeAmong(suites)) {
    const shared =
      suite.groups[0]?.setupFiles.filter((file) =>
        suite.groups.every(({ setupFiles }) => setupFiles.includes(file)),
      ) ?? [];
    for (const file of [...shared, ...suite.configFiles].filter((file) => tree.has(file))) {
      files.set(file, {
        file,
        selects: `all of ${suiteLabel(suite)}`,
        why: shared.includes(file) ? 'set-up for every test' : 'runner configuration',
      });
    }
  }
  return [...files.values()];
}

function suggestRules(
  { suites, head }: Survey,
  fullRunFiles: Diagnosis['full_run_files'],
): Diagnosis['suggestions'] {
  const suggestions: Diagnosis['suggestions'] = [];
  const ruled = head.config.depends.map(({ tests }) => globMatcher(tests));
  for (const suite of activeAmong(suites).filter(({ reachesEverything }) => reachesEverything)) {
    const tests = testsOf(suite).filter((test) => !ruled.some((matches) => matches(test)));
    if (tests.length === 0) continue;
    suggestions.push({
      when: `${suiteLabel(suite)} runs on every change. If its tests use only a part of the repository`,
      rule: `[[depends]]\ntests = ${JSON.stringify(globsFor(tests))}\non = ["<the folder of the app>/**"]`,
    });
  }
  const foreign = fullRunFiles.filter(({ why }) => why === WHY.foreign).map(({ file }) => file);
  if (foreign.length > 0) {
    const globs = JSON.stringify(globsFor(foreign));
    suggestions.push({
      when: 'If only some tests, or none, use the sources in other languages',
      rule: `generated = ${globs}\n[[depends]]\ntests = ["<those tests>"]\non = ${globs}`,
    });
  }
  return suggestions;
}

/** One glob for each top folder and ending. */
function globsFor(files: readonly string[]): string[] {
  return unique(
    files.map((file) =>
      file.replace(/^([^/]+\/)?(?:.*\/)?[^/.]*/, (_, top = '') => (top ? `${top}**/*` : '*')),
    ),
  );
}
