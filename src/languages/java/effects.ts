// A build file counts for its whole module. The runner's set-up files carry that on to the modules that need it.
import type { ManifestEffect } from '../../model/manifest.ts';
import { parentOf } from '../../model/paths.ts';
import type { ManifestEdit } from '../manifests.ts';
import { changedSettings, compareEdit, wholeProject } from '../package-edits.ts';
import { changedKeys } from '../package-keys.ts';
import { parsePom } from './pom.ts';

const INERT =
  /^(?:description|url|inceptionYear|organization|licenses|developers|contributors|mailingLists|scm|issueManagement|ciManagement|distributionManagement|reporting)$/;

export function effectsOf(edit: ManifestEdit): ManifestEffect[] {
  const dir = parentOf(edit.path);
  return compareEdit(edit, dir, (before, after) => {
    if (edit.path.endsWith('.xml')) return changedSettings(dir, changedKeys(partsOf(before), partsOf(after)));
    return before === after ? [] : wholeProject(dir, 'changed');
  });
}

function partsOf(text: string): Map<string, unknown> {
  return new Map(
    parsePom(text).children.flatMap((part) => (INERT.test(part.name) ? [] : [[part.name, part]])),
  );
}
