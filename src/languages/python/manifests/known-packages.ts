// What is known of popular distributions without their metadata. Names are normalised.
import { words } from '../../ability-table.ts';

/** These run as commands of their own. One that a test does import is still found by that import. */
const DEVELOPMENT_TOOLS = new Set(
  words(`ruff black isort yapf autopep8 autoflake pyupgrade pycodestyle pydocstyle pyflakes pep8-naming docformatter
  bandit safety pip-audit codespell vulture interrogate deptry yamllint doc8 djlint zizmor mypy pyright
  basedpyright pytype pyre-check pyrefly ty nox prek uv pip-tools pip-compile-multi pipenv poetry pdm hatch flit
  build twine wheel cibuildwheel check-manifest check-wheel-contents bump2version bumpversion bump-my-version
  towncrier scriv commitizen python-semantic-release gha-update codecov coveralls furo myst-parser myst-nb numpydoc
  pdoc pdoc3 mike`),
);
const TOOL_FAMILY =
  /^(?:flake8|pylint|tox|pre-commit|mkdocstrings|mkdocs|mdformat|types|poetry-plugin)(?:-|$)|sphinx|-stubs$/;

export function isDevelopmentTool(name: string): boolean {
  return DEVELOPMENT_TOOLS.has(name) || TOOL_FAMILY.test(name);
}

const DEVELOPMENT_GROUP =
  /^(?:dev|devel|develop|development|tests?|testing|docs?|documentation|lint|linting|style|format|types?|typing|typecheck|check|cover|coverage|enabler|benchmarks?|release|ci)(?:-|$)/;

/** True where an extra of some package lists `dependency` for that package's own maintainers. */
export function isMaintainersExtra(extra: string, dependency: string): boolean {
  return DEVELOPMENT_GROUP.test(extra) || isDevelopmentTool(dependency);
}

const PYTEST_PLUGINS = new Set(
  words(
    'anyio hypothesis faker typeguard syrupy requests-mock respx time-machine xdoctest flaky pyfakefs nbval sybil',
  ),
);

export function looksLikePytestPlugin(name: string): boolean {
  return /^pytest-|-pytest$/.test(name) || PYTEST_PLUGINS.has(name);
}

const IMPORTED_BY_OWN_NAME = new Set(
  words(`aiohttp alembic anyio babel boto3 botocore celery certifi cffi charset-normalizer click colorama coverage
  cryptography django exceptiongroup fastapi filelock flask freezegun h11 httpcore httpx hypothesis idna
  importlib-metadata iniconfig itsdangerous jinja2 jsonschema lxml markupsafe networkx numpy orjson packaging pandas
  platformdirs pluggy psycopg psycopg2 pydantic pydantic-core pygments pyparsing pytz redis requests rich scipy six
  sniffio sqlalchemy starlette sympy tomli tqdm typer typing-extensions urllib3 uvicorn werkzeug zipp`),
);

const IMPORTED_OTHERWISE = new Map(
  Object.entries({
    attrs: 'attr attrs',
    beautifulsoup4: 'bs4',
    djangorestframework: 'rest_framework',
    dnspython: 'dns',
    gitpython: 'git',
    grpcio: 'grpc',
    matplotlib: 'matplotlib mpl_toolkits pylab',
    mysqlclient: 'MySQLdb',
    'opencv-python': 'cv2',
    'opencv-python-headless': 'cv2',
    pillow: 'PIL',
    protobuf: 'google',
    'psycopg2-binary': 'psycopg2',
    pycryptodome: 'Crypto',
    pyjwt: 'jwt',
    pymongo: 'bson gridfs pymongo',
    pyopenssl: 'OpenSSL',
    pyserial: 'serial',
    pytest: '_pytest py pytest',
    'python-dateutil': 'dateutil',
    'python-dotenv': 'dotenv',
    'python-multipart': 'multipart python_multipart',
    pyyaml: '_yaml yaml',
    pyzmq: 'zmq',
    'scikit-image': 'skimage',
    'scikit-learn': 'sklearn',
    setuptools: 'distutils pkg_resources setuptools',
  }),
);

export function knownImportNames(name: string): string[] | undefined {
  return IMPORTED_BY_OWN_NAME.has(name)
    ? [guessedImportName(name)]
    : IMPORTED_OTHERWISE.get(name)?.split(' ');
}

export function guessedImportName(name: string): string {
  return name.replaceAll('-', '_');
}
