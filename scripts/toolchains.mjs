// Installs the real runners that the tests drive, under test/toolchains.
import { join } from 'node:path';
import { attempt, installNodeModules, installOnce, root } from './shell.mjs';

const toolchains = join(root, 'test', 'toolchains');
const venv = join(toolchains, '.venv');
const requirements = join(toolchains, 'requirements.txt');
const onWindows = process.platform === 'win32';

installNodeModules(toolchains);

// Without Python the tests that need it are skipped, and say so.
installOnce(venv, requirements, () => {
  const python = join(venv, onWindows ? 'Scripts/python.exe' : 'bin/python');
  return (
    attempt([onWindows ? 'python' : 'python3', '-m', 'venv', '--clear', venv]) === 0 &&
    attempt([python, '-m', 'pip', 'install', '-q', '--disable-pip-version-check', '-r', requirements]) === 0
  );
});
