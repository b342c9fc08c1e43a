/** What probes/playwright/list.cts writes. Paths are absolute. */
export interface Listing {
  /** The config, its global set-up and teardown. */
  shared: string[];
  projects: { name: string; testDir: string; tests: string[]; needs: string[] }[];
  errors: string[];
}
