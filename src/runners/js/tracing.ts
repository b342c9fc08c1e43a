import { join } from 'node:path';
import { upFrom } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { digest, readBytes } from '../../system/files.ts';
import { INSTALLED_LISTS } from './markers.ts';
import { withoutOptions } from './options.ts';

/** Options that change neither which tests there are nor what they do. */
const NEUTRAL_FLAG =
  /^(?:-[bi]|--(?:bail(?:=\d+)?|verbose|silent|(?:no-)?colors?|ci|runInBand|(?:no-)?coverage|experimental-test-coverage|no-file-parallelism))$/;
const NEUTRAL_WITH_VALUE =
  /^(?:-w|--(?:max-?[wW]orkers|(?:test-)?reporters?(?:-destination)?|outputFile(?:\.\w+)?|(?:test-)?shard|test-concurrency|coverage[.A-Z][\w.]+))$/;

export function environmentOf({ dir }: Suite, root: string, args: readonly string[]): unknown[] {
  const lists = upFrom(dir).flatMap((folder) =>
    INSTALLED_LISTS.flatMap((name) => readBytes(join(root, folder, name)) ?? []),
  );
  return [process.version, lists.map(digest), withoutOptions(args, NEUTRAL_FLAG, NEUTRAL_WITH_VALUE)];
}
