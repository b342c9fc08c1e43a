// What each key of a Python manifest holds.
import { load } from 'js-yaml';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../../../model/collections.ts';
import { parseIni } from '../../../system/ini.ts';
import { words } from '../../ability-table.ts';
import { inert, type KeyRule, type KeyRules, type Requirement } from '../../package-keys.ts';
import { canonical, entriesOf, listOf, type Table, tableOf, textOf } from '../../package-values.ts';
import { normalise, parseRequirement, requirementLines } from './requirement.ts';

export interface ManifestFormat {
  parse(text: string): Table;
  /** Takes both versions, since some rules go by the pattern of a section's name. */
  rules(documents: readonly Table[]): KeyRules;
}

/** The settings that hold the project's own version. */
export const VERSION_KEYS = ['project.version', 'tool.poetry.version', 'metadata.version'];

/** An entry such as `{ include-group = "test" }` is a setting. */
function inList(value: unknown): Requirement[] {
  return listOf(value).map((entry) =>
    typeof entry === 'string' ? parseRequirement(entry) : { name: undefined, spec: canonical(entry) },
  );
}

function inLines(value: unknown): Requirement[] {
  return requirementLines(textOf(value)).map(({ line }) => parseRequirement(line));
}

function inTable(value: unknown): Requirement[] {
  return entriesOf(value).map(([name, spec]) => ({
    name: name === 'python' ? undefined : normalise(name),
    spec: canonical(spec),
  }));
}

function indirectly(read: (value: unknown) => Requirement[]): KeyRule {
  return (value) => read(value).map((requirement) => ({ ...requirement, isIndirect: true }));
}

/** Conda's own packages include Python and native libraries, which nothing imports: they are settings. */
function inCondaList(value: unknown): Requirement[] {
  return listOf(value).flatMap((entry) =>
    isRecord(entry) && 'pip' in entry ? inList(entry.pip) : [{ name: undefined, spec: canonical(entry) }],
  );
}

const TOOL_SECTIONS = inert(
  ...words(`ruff black isort yapf autopep8 autoflake flake8 pylint pycodestyle pep8 pydocstyle docformatter bandit codespell
  typos vulture interrogate deptry importlinter djlint doc8 mypy pydantic-mypy django-stubs pyright basedpyright pytype
  pyrefly ty towncrier scriv commitizen bumpversion bumpver tbump semantic_release cibuildwheel check-manifest
  check-wheel-contents repo-review numpydoc_validation build_sphinx upload_docs gha-update`),
);
const TOOL_SUBSECTION = /^(?:mypy-|pylint\.|bumpversion:|flake8:|importlinter:|tool:(?:isort|pylint|doc8)$)/;

const PROJECT_METADATA = inert(
  ...words(`description readme authors maintainers keywords classifiers urls license license-files homepage
    repository documentation`),
);

/** The environments of tox that run no tests. */
const TOOL_ENVIRONMENTS = words(
  `lint style format flake8 ruff black isort pylint pre-commit typing type types mypy pyright docs docs-auto release
  publish`,
);

const PYPROJECT: KeyRules = {
  project: { ...PROJECT_METADATA, dependencies: inList, 'optional-dependencies': { '*': inList } },
  'dependency-groups': { '*': inList },
  tool: {
    ...TOOL_SECTIONS,
    poetry: {
      ...PROJECT_METADATA,
      dependencies: inTable,
      'dev-dependencies': inTable,
      group: { '*': { dependencies: inTable } },
    },
    uv: {
      'dev-dependencies': inList,
      'constraint-dependencies': indirectly(inList),
      'override-dependencies': indirectly(inList),
      sources: indirectly(inTable),
    },
    pdm: { 'dev-dependencies': { '*': inList } },
    tox: { env: inert(...TOOL_ENVIRONMENTS) },
  },
};

const INI_SECTIONS: KeyRules = {
  ...TOOL_SECTIONS,
  ...inert(...TOOL_ENVIRONMENTS.map((name) => `testenv:${name}`)),
  metadata: {
    ...PROJECT_METADATA,
    ...inert(
      ...words(`author author_email maintainer maintainer_email url download_url project_urls summary
        long_description long_description_content_type license_file license_files platforms`),
    ),
  },
  options: { install_requires: inLines, tests_require: inLines },
  'options.extras_require': { '*': inLines },
};

const INI: ManifestFormat = {
  parse: (text) =>
    Object.fromEntries([...parseIni(text)].map(([name, keys]) => [name, Object.fromEntries(keys)])),
  rules(documents) {
    const sections = documents.flatMap(Object.keys);
    const environments = sections.filter((name) => /^testenv(?::|$)/.test(name));
    return {
      ...Object.fromEntries(environments.map((name) => [name, { deps: inLines, description: 'inert' }])),
      ...inert(...sections.filter((name) => TOOL_SUBSECTION.test(name))),
      ...INI_SECTIONS,
    };
  },
};

const CONDA: ManifestFormat = {
  parse: (text) => tableOf(load(text)),
  rules: () => ({ name: 'inert', dependencies: inCondaList }),
};

export const MANIFEST_FORMATS = new Map<string, ManifestFormat>([
  ['pyproject.toml', { parse: (text) => parseToml(text), rules: () => PYPROJECT }],
  [
    'Pipfile',
    { parse: (text) => parseToml(text), rules: () => ({ packages: inTable, 'dev-packages': inTable }) },
  ],
  ['setup.cfg', INI],
  ['tox.ini', INI],
  ['environment.yml', CONDA],
  ['environment.yaml', CONDA],
]);

/** What the project cannot run without, as opposed to its extras and groups, which need not be installed. */
export function essentialRequirements(document: Table): Requirement[] {
  const poetry = entriesOf(tableOf(tableOf(document.tool).poetry).dependencies);
  return [
    ...inList(tableOf(document.project).dependencies),
    ...inLines(tableOf(document.options).install_requires),
    ...inTable(document.packages),
    ...inTable(Object.fromEntries(poetry.filter(([, spec]) => typeof spec === 'string'))),
  ];
}

export function projectNameIn(document: Table): string | undefined {
  const tables = [document.project, tableOf(document.tool).poetry, document.metadata];
  const name = tables.map((table) => textOf(tableOf(table).name)).find(Boolean);
  return name && normalise(name);
}
