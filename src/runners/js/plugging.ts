import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugging } from '../runner.ts';
import { placeProbe } from './ask.ts';
import { detailsOf } from './details.ts';
import { readEvents, toResults, unfinished } from './events.ts';
import { narrows } from './options.ts';

/** These say only that the runner is not to watch. */
const ONCE = /^(?:run|--run|--(?:no-)?watch(?:All)?(?:=false)?)$/;

/** @param probes those that the plugin loads from the folder */
export function pluggingWith(...probes: string[]): Plugging {
  return {
    addedArguments(suite, args) {
      const added = args.filter((arg) => !ONCE.test(arg));
      for (const own of suite.command
        .slice(detailsOf(suite).programLength)
        .filter((arg) => !ONCE.test(arg))) {
        if (!added.includes(own)) return undefined;
        added.splice(added.indexOf(own), 1);
      }
      return narrows(added) ? undefined : added;
    },
    prepare(folder, root, { files }) {
      for (const probe of probes) placeProbe(probe, folder);
      writeFileSync(join(folder, 'skip.json'), JSON.stringify(files.map((file) => join(root, file))));
    },
    read(folder, root) {
      const events = readEvents(folder, root);
      const ends = events.filter((event) => event.kind === 'finished');
      const hasEnded = ends.length > 0 && unfinished(events).length === 0;
      const incomplete = hasEnded
        ? ends.find(({ stopped }) => stopped)?.stopped
        : 'the runner did not get to its end';
      return { results: toResults(events), incomplete };
    },
  };
}
