// Which files a build takes: https://pkg.go.dev/cmd/go#hdr-Build_constraints
import { baseName } from '../../model/paths.ts';
import { words } from '../ability-table.ts';

const UNIX = words('aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris');
const SYSTEMS = new Set([...UNIX, ...words('js nacl plan9 wasip1 windows zos')]);
const PROCESSORS = new Set(
  words(`386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc
    ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm`),
);
/** Each of these systems builds another's files too. */
const KIN: Record<string, string> = { android: 'linux', illumos: 'solaris', ios: 'darwin' };

export function isTestFile(path: string): boolean {
  return path.endsWith('_test.go');
}

/** A system's own tag, and those that come with it. */
export function tagsOfSystem(system: string): string[] {
  return [system, KIN[system] ?? [], UNIX.includes(system) ? 'unix' : []].flat();
}

/** The tags that a file's name asks for, as `poll_linux_arm64.go` does. */
function tagsInName(path: string): string[] {
  const [, ...parts] = baseName(path)
    .replace(/\..*/, '')
    .replace(/_test$/, '')
    .split('_');
  const [last = '', before = ''] = parts.reverse();
  if (SYSTEMS.has(before) && PROCESSORS.has(last)) return [before, last];
  return SYSTEMS.has(last) || PROCESSORS.has(last) ? [last] : [];
}

export function isBuilt(path: string, condition: string | undefined, tags: ReadonlySet<string>): boolean {
  if (/^[_.]/.test(baseName(path)) || !tagsInName(path).every((tag) => tags.has(tag))) return false;
  return condition === undefined || holds(condition, tags);
}

/**
 * Writes each tag as 1 or 0, and reduces the expression, the tightest operator first. One that does not parse holds, so
 * that the file is built and Go says what is wrong.
 */
function holds(condition: string, tags: ReadonlySet<string>): boolean {
  let rest = condition.replace(/[\p{L}\w.]+/gu, (tag) => (tags.has(tag) ? '1' : '0')).replace(/\s/g, '');
  const steps: [RegExp, (...match: string[]) => string][] = [
    [/\(([01])\)/g, (_, value = '') => value],
    [/!([01])/g, (_, value) => (value === '1' ? '0' : '1')],
    [/([01])&&([01])/g, (_, one, other) => (one === '1' && other === '1' ? '1' : '0')],
    [/(?<!&)([01])\|\|([01])(?!&)/g, (_, one, other) => (one === '1' || other === '1' ? '1' : '0')],
  ];
  for (let step = steps[0]; step; step = steps.find(([pattern]) => rest.search(pattern) >= 0))
    rest = rest.replace(...step);
  return rest !== '0';
}
