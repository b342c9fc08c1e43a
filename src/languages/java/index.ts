import type { Language } from '../language.ts';
import { dissectJava } from './anatomy.ts';
import { abilitiesOfPackage } from './library.ts';
import { isJvmSource } from './names.ts';
import { FOREIGN, fingerprintJava, outlineJava } from './outline.ts';
import { JavaResolver } from './resolver.ts';

/** Kotlin, Scala and Groovy are not read. They are here so that each can stand for its whole module. */
export const java: Language = {
  name: 'java',
  owns: isJvmSource,
  projectFiles: ['pom.xml', 'build.gradle', 'build.gradle.kts'],
  manifests: {
    owns: (path) =>
      /(?:^|\/)(?:pom\.xml|[^/]+\.gradle(?:\.kts)?|gradle\.(?:properties|lockfile))$/.test(path),
    effects: async (edit) => (await import('./effects.ts')).effectsOf(edit),
  },
  dialect: (path) => (path.endsWith('.java') ? '.java' : FOREIGN),
  outline: outlineJava,
  fingerprint: fingerprintJava,
  dissect: dissectJava,
  faultMaker: async () => (await import('./faults.ts')).javaFaults,
  findsNamesByConvention: false,
  tracerNeedsKeepers: true,
  isCompiled: true,
  skipsForGood: (text) =>
    /@(?:Disabled|Ignore)\b/.test(text) && !/[aA]ssum[ei]|@(?:En|Dis)abled[A-Z]|[aA]bort/.test(text),
  createResolver: (tree, _settings, { build }, outlineOf) => new JavaResolver(tree, build, outlineOf),
  abilitiesOfPackage,
};
