// Keeps tokens out of all that thresher prints, and away from the programs that it starts.

/** Only thresher has a use for these. A failing test may print its environment, and what it prints is stored. */
export const OWN_SECRETS = [
  'THRESHER_API_TOKEN',
  'THRESHER_TOKEN',
  'THRESHER_GITLAB_TOKEN',
  'THRESHER_DATABASE_URL',
];
const HOST_SECRETS = ['GITHUB_TOKEN', 'CI_JOB_TOKEN'];
/** Hiding a shorter one would garble ordinary words. */
const SHORTEST = 8;

const concealed = new Set<string>();

/** For a secret that is in none of the usual variables. */
export function conceal(secret: string | undefined): void {
  if (secret) concealed.add(secret);
}

export function redact(text: string): string {
  return [...concealed, ...[...OWN_SECRETS, ...HOST_SECRETS].map((name) => process.env[name] ?? '')]
    .map((secret) => secret.trim())
    .filter(({ length }) => length >= SHORTEST)
    .sort((one, other) => other.length - one.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}
