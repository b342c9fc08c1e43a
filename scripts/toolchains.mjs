// Installs the real runners that the tests drive, under test/toolchains.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, installNodeModules, installOnce, root } from './shell.mjs';

const toolchains = join(root, 'test', 'toolchains');
const onWindows = process.platform === 'win32';
const defaultPython = onWindows ? 'python' : 'python3';

/** @type {(python: string, code: string, version?: string) => string} */
const ask = (python, code, version) =>
  // pyenv's shims serve only the version that is asked for.
  spawnSync(python, ['-c', code], { env: { ...process.env, ...(version && { PYENV_VERSION: version }) } })
    .stdout?.toString()
    .trim() ?? '';

/**
 * Without a Python the tests that need it are skipped, and say so.
 * @param {string} name
 * @param {string} list
 * @param {() => string | undefined} findPython
 * @returns {void}
 */
function installPython(name, list, findPython) {
  const [venv, requirements] = [join(toolchains, name), join(toolchains, list)];
  installOnce(venv, requirements, () => {
    const [base, python] = [findPython(), join(venv, onWindows ? 'Scripts/python.exe' : 'bin/python')];
    return (
      base !== undefined &&
      attempt([base, '-m', 'venv', '--clear', venv]) === 0 &&
      attempt([python, '-m', 'pip', 'install', '-q', '--disable-pip-version-check', '-r', requirements]) ===
        0 &&
      // The tests write no bytecode, and would have pytest rewrite its plugins at each start.
      !spawnSync(python, ['-m', 'pytest', '--help'], { cwd: venv }).error
    );
  });
}

/**
 * Python is traced in one way up to 3.11 and in another from 3.12 on, so the tests want one of each.
 * @returns {string | undefined}
 */
function findOtherPython() {
  const isNew = Number(ask(defaultPython, 'import sys; print(sys.version_info[1])')) >= 12;
  const versions = isNew ? ['3.11', '3.10'] : ['3.13', '3.14', '3.12'];
  for (const version of versions) {
    const found = ask(`python${version}`, 'import sys; print(sys.executable)', version);
    if (found) return found;
  }
  const prefix = join(toolchains, '.venv-conda');
  const status = attempt([
    'micromamba',
    'create',
    '-qy',
    '-p',
    prefix,
    '-c',
    'conda-forge',
    `python=${versions[0]}`,
  ]);
  return status === 0 ? join(prefix, onWindows ? 'python.exe' : 'bin/python') : undefined;
}

/**
 * Few machines have a Gradle. Go, a JDK and Maven are taken from the PATH.
 * @returns {void}
 */
function installGradle() {
  const prefix = join(toolchains, '.venv-gradle');
  if (existsSync(join(prefix, 'bin')) || !spawnSync('gradle', ['--version']).error) return;
  attempt(['micromamba', 'create', '-qy', '-p', prefix, '-c', 'conda-forge', 'gradle=9']);
}

/** @returns {void} */
function installPostgres() {
  const prefix = join(toolchains, '.venv-postgres');
  const isInstalled =
    [prefix, '/usr/lib/postgresql'].some(existsSync) || !spawnSync('initdb', ['--version']).error;
  if (!isInstalled) attempt(['micromamba', 'create', '-qy', '-p', prefix, '-c', 'conda-forge', 'postgresql']);
}

/** @returns {void} */
function installActionlint() {
  const prefix = join(toolchains, '.venv-actionlint');
  if (!existsSync(prefix))
    attempt(['micromamba', 'create', '-qy', '-p', prefix, '-c', 'conda-forge', 'actionlint']);
}

installNodeModules(toolchains);
installPython('.venv', 'requirements.txt', () => defaultPython);
installPython('.venv-other', 'requirements-pytest.txt', findOtherPython);
installGradle();
installPostgres();
installActionlint();
