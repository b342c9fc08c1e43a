// Maven's `-pl`. A list that only leaves modules out is understood; any other runs tests against installed jars.
import { isInside } from '../../model/paths.ts';
import type { MavenModule } from './reactor.ts';

const OPTION = /^(?:-pl|--projects)(?:=(.*))?$/s;

/** A command's selectors, and its other words. */
export function splitProjects(command: readonly string[]): { selectors: string[]; others: string[] } {
  const [lists, others]: [string[], string[]] = [[], []];
  const words = command.values();
  for (const word of words) {
    const option = OPTION.exec(word);
    if (option) lists.push(option[1] ?? words.next().value ?? '');
    else others.push(word);
  }
  return { selectors: lists.flatMap((list) => list.split(',').map((one) => one.trim())), others };
}

/** The modules that the command builds. A text says why they cannot be told, or need one that is not built. */
export function modulesBuiltBy(
  command: readonly string[],
  modules: readonly MavenModule[],
): MavenModule[] | string {
  const leftOut: MavenModule[] = [];
  for (const selector of splitProjects(command).selectors) {
    const name = /^[!-]\??(?:\.\/)?(.+?)\/?$/.exec(selector)?.[1];
    if (name === undefined) return `its command has -pl ${selector}, which does more than leave a module out`;
    const named = modules.filter((one) =>
      name.includes(':') ? one.artifactId === name.split(':')[1] : one.name === name,
    );
    if (named.length !== 1) return `-pl ${selector} does not name exactly one module`;
    leftOut.push(...named);
  }
  const built = modules.filter((module) => !leftOut.includes(module));
  for (const { dir } of leftOut) {
    // Maven 4 leaves out the modules below it too, and Maven 3 does not.
    const user = built.find((one) => [...one.needs, ...one.tools].includes(dir) || isInside(one.dir, dir));
    if (user) return `-pl leaves out ${dir}, on which ${user.dir} depends`;
  }
  return built;
}
