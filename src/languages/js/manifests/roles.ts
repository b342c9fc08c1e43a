import type { PackageEffect } from '../../../model/manifest.ts';
import type { PackageChange } from '../../package-changes.ts';
import { isTypesPackage } from './instances.ts';

/** These run as commands of their own. One that a test or a runner does import is still found by that import. */
const DEVELOPMENT_TOOLS = new Set(
  `typescript typescript-eslint @typescript/native-preview flow-bin vue-tsc svelte-check tsd type-coverage globals
  tslint xo standard oxlint oxfmt dprint knip depcheck madge dependency-cruiser publint sherif syncpack
  sort-package-json editorconfig-checker npm-check-updates taze husky lint-staged nano-staged lefthook
  simple-git-hooks pretty-quick commitizen cz-conventional-changelog np bumpp changelogen changelogithub
  standard-version auto-changelog pkg-pr-new jsr jsdoc vitepress docsify-cli doctoc bundlewatch bundlesize
  @microsoft/api-extractor @microsoft/api-documenter all-contributors-cli cypress`.split(/\s+/),
);
const TOOL_FAMILY =
  /^(?:@[^/]+\/)?(?:eslint|prettier|stylelint|commitlint|markdownlint|cspell|typedoc|semantic-release|release-it|conventional-changelog|size-limit)(?:-|$)/;
const TOOL_SCOPE =
  /^@(?:eslint|eslint-community|typescript-eslint|stylistic|prettier|biomejs|commitlint|changesets|semantic-release|release-it|size-limit|arethetypeswrong|docusaurus|cspell)\//;

/** Installed as a package, a runtime runs every test. */
const RUNTIMES = ['node', 'bun', 'deno'];

export function isDevelopmentTool(name: string): boolean {
  return DEVELOPMENT_TOOLS.has(name) || TOOL_FAMILY.test(name) || TOOL_SCOPE.test(name);
}

export function toEffect({ dir, name, isDeclared, isTypesOnly, reason }: PackageChange): PackageEffect {
  const isTypes = isTypesPackage(name);
  const declared = RUNTIMES.includes(name) ? 'plugin' : 'top-level';
  const loaded = isDeclared && !isDevelopmentTool(name) ? declared : 'library';
  const importNames = isTypes ? [name, typedPackageOf(name)] : [name];
  return { kind: 'package', dir, name, importNames, role: isTypes || isTypesOnly ? 'types' : loaded, reason };
}

/** `@types/babel__core` describes `@babel/core`. */
function typedPackageOf(name: string): string {
  return name.slice('@types/'.length).replace(/^(.+?)__/, '@$1/');
}
