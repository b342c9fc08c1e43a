import { CONFIG_FILES, type Config, EMPTY_CONFIG } from '../model/config.ts';

export interface LoadedConfig {
  config: Config;
  /** Undefined where the repository has none. */
  file?: string;
}

/** The first of the config files that `read` finds. Most repositories have none, and never load the parser. */
export async function loadConfig(
  read: (path: string) => string | undefined,
  runners: readonly string[],
): Promise<LoadedConfig> {
  for (const file of CONFIG_FILES) {
    const text = read(file);
    if (text !== undefined)
      return { file, config: (await import('./parse.ts')).parseConfig(file, text, runners) };
  }
  return { config: EMPTY_CONFIG };
}
