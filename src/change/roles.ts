import { LANGUAGES, languageOf, languageOfManifest } from '../languages/index.ts';
import type { FileRole } from '../model/change.ts';
import { CONFIG_FILES } from '../model/config.ts';
import { isGenerated } from '../model/generated.ts';
import type { Matcher } from '../model/globs.ts';
import { baseName, parentOf } from '../model/paths.ts';
import type { Suite } from '../model/suite.ts';
import { isTestSide } from '../model/test-side.ts';

const WORKFLOW = /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
const RUNS_TESTS =
  /(?<!la|at)test|\b(?:jest|tox|nox|playwright|make|just|task|coverage|mvnw?|gradlew?)\b|\brun (?:ci|check)|uses:.*\.ya?ml/i;

const CI_SETTINGS =
  /^(?:\.gitlab-ci\.yml|\.gitlab\/ci\/|\.circleci\/|\.buildkite\/|\.ci\/|\.github\/actions\/|\.travis\.yml|(?:azure|bitbucket)-pipelines\.yml)(?!.*\.(?:md|rst)$)/;
const TOOLING_NAME = new RegExp(
  `^(?:${[
    '(?:Docker|Container|Jenkins)file(?:\\..+)?|.+\\.dockerfile|(?:docker-compose(?:[.-].+)?|compose(?:\\..+)?)\\.ya?ml',
    '(?:GNU)?makefile|justfile|Taskfile\\.ya?ml|noxfile\\.py|hatch(?:_build\\.py|\\.toml)|MANIFEST\\.in|(?:uv|poetry)\\.toml',
    '(?:site|user)customize\\.py|CMakeLists\\.txt|meson\\.build|Cargo\\.(?:toml|lock)|binding\\.gyp|flake\\.(?:nix|lock)',
    '\\.(?:nvmrc|node-version|python-version|tool-versions|envrc|npmrc|yarnrc(?:\\.yml)?|pnp\\.c?js|pnpmfile\\.cjs)|\\.?mise\\.toml',
    '\\.env(?!.*\\.(?:example|sample|template)$)(?:\\..+)?|\\.(?:babelrc|swcrc|postcssrc|browserslistrc)(?:\\.\\w+)?',
    '(?:babel|postcss|svelte|next|nuxt)\\.config\\.\\w+|[tj]sconfig(?:\\..+)?\\.json|turbo\\.json|nx\\.json|wrangler\\.(?:toml|jsonc?)',
  ].join('|')})$`,
  'i',
);

const FOREIGN_SOURCE =
  /\.(?:c|cc|cpp|cxx|h|hpp|cu|mm?|pyx|pxd|pxi|f|f90|rs|go|java|kts?|scala|groovy|cs|swift|zig|rb|php|exs?|proto|thrift|prisma|s|asm|syso|hh|hxx|dart|lua|hs|ml|erl|clj[cs]?|fs|vb|nim|jl|r|pl|pm|cr|elm|sol)$/i;

const DOCUMENT = /\.(?:mdx?|markdown|rst|adoc)$/i;
const DOCUMENT_FOLDER = /(?:^|\/)(?:docs?|documentation|\.changeset|changelog\.d|changes|newsfragments)\//i;
const IN_DOCUMENTS = /\.(?:mdx?|markdown|rst|adoc|txt|png|jpe?g|gif|svg|webp|ico|pdf|css)$/i;
const PROSE_NAME = new RegExp(
  `^(?:${[
    '(?:README|CHANGELOG|LICEN[SC]E|COPYING|CONTRIBUTING|CODE_OF_CONDUCT|CODEOWNERS)(?:[._-][\\w-]+)?\\.(?:md|rst|txt)',
    'README|CHANGELOG|CHANGES|LICEN[SC]E(?:-\\w+)?|COPYING|NOTICE|AUTHORS|CODEOWNERS|CITATION\\.cff|mkdocs\\.ya?ml|renovate\\.json5?',
    '\\.(?:editorconfig|gitignore|mailmap|git-blame-ignore-revs|npmignore|flake8|pylintrc|pre-commit-config\\.yaml|readthedocs\\.ya?ml)',
    '\\.(?:prettier|eslint|stylelint|markdownlint|commitlint)(?:rc|ignore)?(?:\\.\\w+)?|(?:prettier|eslint|stylelint|commitlint)\\.config\\.\\w+',
    '\\.?(?:ruff\\.toml|mypy\\.ini|codecov\\.ya?ml)|biome\\.jsonc?|pyrightconfig\\.json|\\.(?:golangci|goreleaser)\\.\\w+',
  ].join('|')})$`,
  'i',
);
/** Only in capitals: in lower case these are ordinary words, after which templates and prompts are named too. */
const PROSE_NAME_IN_CAPITALS =
  /^(?:CHANGES|HISTORY|NEWS|NOTICE|AUTHORS|CONTRIBUT\w+|SECURITY|AGENTS|CLAUDE)(?:[._-][\w-]+)?\.(?:md|rst|txt)$/;
const SCRIPT = /\.(?:sh|py|[cm]?[jt]s)$/;
const SERVICE_FOLDER = /^\.(?:github|gitlab|husky|devcontainer|claude)\//;

const NEVER_A_SAMPLE = /(?:^|\/)(?:__pycache__|\.pytest_cache)\/|\.DS_Store$/;
const TOOLING_AMONG_TESTS = /^(?:\.env|[tj]sconfig|\.babelrc|\.swcrc|sitecustomize)/;

export function isWorkflow(path: string): boolean {
  return WORKFLOW.test(path);
}

export interface RoleContext {
  isDeclaredGenerated: Matcher;
  suites: readonly Pick<Suite, 'language'>[];
}

/** @param texts the versions of the file, needed only for a workflow */
export function roleOf(
  path: string,
  { isDeclaredGenerated, suites }: RoleContext,
  texts: readonly string[] = [],
): FileRole {
  if (isDeclaredGenerated(path)) return 'generated';
  if (isWorkflow(path)) return texts.some((text) => RUNS_TESTS.test(text)) ? 'tooling' : 'prose';
  const name = baseName(path);
  // Among the tests, a README, a log or a Makefile is more likely a sample than what it looks like.
  if (isTestSide(path) && !NEVER_A_SAMPLE.test(path))
    return TOOLING_AMONG_TESTS.test(name) || isToolingForTests(path) ? 'tooling' : 'data';
  if (isGenerated(path)) return 'generated';
  if (CI_SETTINGS.test(path) || (TOOLING_NAME.test(name) && !DOCUMENT_FOLDER.test(path))) return 'tooling';
  if (isProse(path)) return 'prose';
  // With no tests of its own language, a source may be there to be built into something that the others load.
  const isTested = suites.some(({ language }) => LANGUAGES[language].owns(path));
  return FOREIGN_SOURCE.test(name) && !isTested ? 'foreign' : 'data';
}

/** Only named after the tests that it serves, as `docker-compose.test.yml` and `.github/actions/run-tests` are. */
function isToolingForTests(path: string): boolean {
  if (languageOf(path) || isGenerated(path)) return false;
  return CI_SETTINGS.test(path) || (TOOLING_NAME.test(baseName(path)) && !isTestSide(`${parentOf(path)}/`));
}

function isProse(path: string): boolean {
  const name = baseName(path);
  return (
    (name === path && DOCUMENT.test(name)) ||
    (DOCUMENT_FOLDER.test(path) && IN_DOCUMENTS.test(name)) ||
    (SERVICE_FOLDER.test(path) && !SCRIPT.test(name)) ||
    PROSE_NAME.test(name) ||
    PROSE_NAME_IN_CAPITALS.test(name) ||
    CONFIG_FILES.includes(path)
  );
}

const OTHER_SETTINGS =
  /^(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.(?:cfg|py)|composer\.(?:json|lock)|(?:Gem|Pip)file(?:\.lock)?|(?:jest|vitest|vite|playwright)\.(?:[\w-]+\.)?(?:config|setup|workspace)\.[\w.]+|\.mocharc\.\w+)$/i;

/** By its name alone: a manifest, a lockfile, or a setting of a runner, the build or CI. */
export function isSetting(path: string): boolean {
  return (
    isWorkflow(path) ||
    CONFIG_FILES.includes(path) ||
    OTHER_SETTINGS.test(baseName(path)) ||
    languageOfManifest(path) !== undefined ||
    roleOf(path, { isDeclaredGenerated: () => false, suites: [] }) === 'tooling'
  );
}

/** Those of the languages that have a runner. */
export const SOURCE_EXTENSIONS = 'py js jsx cjs mjs ts tsx cts mts vue svelte go java kt scala groovy'.split(
  ' ',
);

export function isSource(path: string): boolean {
  return languageOf(path) !== undefined || FOREIGN_SOURCE.test(path);
}
