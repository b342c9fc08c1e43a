import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import { stampOfProgram } from '../places.ts';

/** Of the JDK that Maven and Gradle would use. */
export function jdkTool(name: string): string {
  return process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', name) : name;
}

/** Tells that JDK from others, and is the same wherever it is installed. */
export function jdkStamp(): string | undefined {
  const launcher = stampOfProgram(jdkTool('java'), '.')?.replace(/ [\d.]+$/, '');
  return launcher && (readText(join(launcher, '../../release')) ?? launcher);
}
