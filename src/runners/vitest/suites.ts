import type { Suite } from '../../model/suite.ts';
import { withoutFilters, withoutOptions } from '../js/options.ts';
import { remembered } from '../js/remembered.ts';
import { type Description, type Finder, findSuitesWith, type Place, undescribed } from '../js/suites.ts';
import type { Discovery } from '../runner.ts';

export interface VitestDescription extends Description {
  /** What `includeSource` matches. Such a file is a test only while it mentions `import.meta.vitest`. */
  sources?: string[];
}

const finder: Finder = {
  runner: 'vitest',
  toolPackages: ['vitest', 'vite'],
  argsOf: ({ args }, { isOpaque }) => {
    if (isOpaque) return args;
    const kept = withoutOptions(
      args,
      /^(?:-w|--(?:no-watch|watch|run|ui|open|standalone))$/,
      /^--(?:shard|changed)$/,
    );
    const at = kept.findIndex((arg, index) => arg === 'run' || (index === 0 && /^(?:watch|dev)$/.test(arg)));
    return ['run', ...kept.filter((_, index) => index !== at)];
  },
  describe,
  optionsOf: (args, filters) => [...args.slice(0, 1), ...withoutFilters(args.slice(1), filters)],
};

export function findSuites(discovery: Discovery): Promise<Suite[]> {
  return findSuitesWith(discovery, finder);
}

async function describe(place: Place): Promise<Description> {
  if (place.launch.isOpaque)
    return undescribed('the command in its [[runner]] table does not start vitest itself');
  const description = await remembered<VitestDescription>(place, async () =>
    (await import('./describe.ts')).describe(place),
  );
  const { checkout } = place.discovery;
  const plain = new Set(
    description.sources?.filter((file) => !checkout.read(file)?.includes('import.meta.vitest')),
  );
  if (plain.size === 0) return description;
  const groups = description.groups.map((group) => ({
    ...group,
    tests: group.tests.filter((test) => !plain.has(test)),
  }));
  return { ...description, groups };
}
