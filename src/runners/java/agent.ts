// Compiles probes/java with the JDK that is here, and tells it of the project.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { java } from '../../languages/java/index.ts';
import { addTo, unique } from '../../model/collections.ts';
import { baseName, childOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { probePath } from '../../system/bundle.ts';
import { digest, readBytes } from '../../system/files.ts';
import { writeOutput } from '../../system/output.ts';
import { capture } from '../../system/process.ts';
import type { RunRequest, Tracing } from '../runner.ts';
import { pathOfClass } from './details.ts';
import { jdkStamp, jdkTool } from './jdk.ts';

export interface Agent {
  /** For the JVM's command line. */
  option: string;
  logs: string;
}

const JAR = 'thresher-agent.jar';
const MANIFEST = `Premain-Class: thresher.Agent\nBoot-Class-Path: ${JAR}\nCan-Retransform-Classes: true\n`;

/** Undefined where it cannot be built. The tests then run without it. */
export async function placeAgent(
  suite: Suite,
  request: RunRequest,
  tracing: Tracing,
): Promise<Agent | undefined> {
  const folder = join(tracing.folder, 'java');
  const logs = join(folder, 'logs');
  mkdirSync(logs, { recursive: true });
  const [jars, key] = [tracing.cache<string>('java-agents'), digest(`${jdkStamp()}`)];
  const known = jars.get(key);
  const jar = known ?? (await build(folder, request.signal))?.toString('base64');
  if (!jar) return undefined;
  if (!known) jars.set(key, jar);
  jars.save();
  writeFileSync(join(folder, JAR), jar, 'base64');

  const packages = new Set<string>();
  const fillings = new Map<string, number[]>();
  for (const path of suite.build?.sources ?? []) {
    const scope = pathOfClass(request.sources.outline(java, path)?.unit?.scope ?? '');
    packages.add(scope);
    for (const { lines = [] } of Object.values(tracing.keepers.get(path)?.functions ?? {}))
      for (const line of lines) addTo(fillings, childOf(scope, baseName(path)), line);
  }
  const lines = [
    request.root,
    ...[...packages].map((name) => `package\t${name}`),
    ...[...fillings].map(([source, lines]) => ['source', source, ...unique(lines)].join('\t')),
  ];
  writeFileSync(join(folder, 'plan'), `${lines.join('\n')}\n`);
  return { option: `-javaagent:${join(folder, JAR)}=${folder}`, logs };
}

async function build(folder: string, signal: AbortSignal): Promise<Buffer | undefined> {
  const sources = probePath('java/thresher');
  mkdirSync(join(folder, 'classes'));
  writeFileSync(join(folder, 'manifest'), MANIFEST);
  const files = readdirSync(sources).map((name) => join(sources, name));
  for (const argv of [
    [jdkTool('javac'), '-nowarn', '-source', '8', '-target', '8', '-d', 'classes', ...files],
    [jdkTool('jar'), 'cfm', JAR, 'manifest', '-C', 'classes', '.'],
  ]) {
    const { status, stderr, problem } = await capture({ argv, cwd: folder, signal });
    if (status === 0) continue;
    writeOutput(`The tests run without traces, since ${argv[0]} ${problem ?? `failed: ${stderr.trim()}`}.\n`);
    return undefined;
  }
  return readBytes(join(folder, JAR));
}
