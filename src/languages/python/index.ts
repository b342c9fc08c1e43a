import type { Language } from '../language.ts';
import { dissectPython } from './anatomy/index.ts';
import { compilePython } from './compile.ts';
import { fingerprintPython } from './fingerprint.ts';
import { abilitiesOfPackage, isStandard } from './library.ts';
import { checkPythonLoads } from './load-check.ts';
import { pythonManifests } from './manifests/index.ts';
import { outlineExamples, outlinePython } from './outline.ts';
import { PROJECT_FILES } from './projects.ts';
import { PythonResolver } from './resolver.ts';

export const python: Language = {
  name: 'python',
  owns: (path) => path.endsWith('.py'),
  runsAsTest: (path) => /\.(?:txt|rst|md|doctest)$/i.test(path),
  projectFiles: PROJECT_FILES,
  manifests: pythonManifests,
  dialect: (path) => (path.endsWith('.py') ? '.py' : '.doctest'),
  outline: (text, dialect) => (dialect === '.py' ? outlinePython(text) : outlineExamples(text)),
  fingerprint: fingerprintPython,
  dissect: dissectPython,
  faultMaker: async () => (await import('./faults.ts')).pythonFaults,
  compile: compilePython,
  checkLoads: checkPythonLoads,
  findsNamesByConvention: true,
  tracerNeedsKeepers: true,
  fallbackName: '__getattr__',
  createResolver: (tree, settings, suite) => new PythonResolver(tree, settings, suite),
  isStandard,
  abilitiesOfPackage,
};
