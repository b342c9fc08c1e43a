// One JS project in every lockfile format. It asks for `table` and `title`; `table` needs pad 1 and `title` pad 2.

export const PACKAGE_JSON = { name: 'app', dependencies: { table: '^1.0.0', title: '^1.0.0' } };

export const JS_FILES = {
  'package.json': PACKAGE_JSON,
  'node_modules/table/package.json': {},
  'node_modules/title/package.json': {},
};

const tarball = (name, version) => `https://one.example.com/${name}/-/${name}-${version}.tgz`;
const npmEntry = (name, version, more = {}) => ({
  version,
  resolved: tarball(name, version),
  integrity: `sha512-${name}${version}`,
  ...more,
});

export const npmLock = (packages) => ({ lockfileVersion: 3, packages });

const npm3 = (pad) =>
  npmLock({
    '': PACKAGE_JSON,
    'node_modules/pad': npmEntry('pad', pad),
    'node_modules/table': npmEntry('table', '1.0.0', { dependencies: { pad: '^1.0.0' } }),
    'node_modules/title': npmEntry('title', '1.0.0', { dependencies: { pad: '^2.0.0' } }),
    'node_modules/title/node_modules/pad': npmEntry('pad', '2.0.0'),
  });

const npm1 = (pad) => ({
  lockfileVersion: 1,
  dependencies: {
    pad: npmEntry('pad', pad),
    table: npmEntry('table', '1.0.0', { requires: { pad: '^1.0.0' } }),
    title: npmEntry('title', '1.0.0', {
      requires: { pad: '^2.0.0' },
      dependencies: { pad: npmEntry('pad', '2.0.0') },
    }),
  },
});

const packagesWith = (pad) => [
  { name: 'pad', version: pad, range: '^1.0.0' },
  { name: 'pad', version: '2.0.0', range: '^2.0.0' },
  { name: 'table', version: '1.0.0', range: '^1.0.0', needs: pad, wants: '^1.0.0' },
  { name: 'title', version: '1.0.0', range: '^1.0.0', needs: '2.0.0', wants: '^2.0.0' },
];
const each = (pad, write) => packagesWith(pad).map(write).join('\n');
const resolution = ({ name, version }) =>
  `    resolution: {integrity: sha512-${name}${version}, tarball: ${tarball(name, version)}}\n`;
const pnpmNeeds = ({ needs }) => (needs ? `    dependencies:\n      pad: ${needs}\n` : '');

const pnpm5 = (pad) => `lockfileVersion: 5.4
specifiers: {table: ^1.0.0, title: ^1.0.0}
dependencies: {table: 1.0.0, title: 1.0.0}
packages:
${each(pad, (p) => `  /${p.name}/${p.version}:\n${resolution(p)}${pnpmNeeds(p)}`)}`;

const DIRECT = '{table: {specifier: ^1.0.0, version: 1.0.0}, title: {specifier: ^1.0.0, version: 1.0.0}}';

const pnpm6 = (pad) => `lockfileVersion: '6.0'
dependencies: ${DIRECT}
packages:
${each(pad, (p) => `  /${p.name}@${p.version}:\n${resolution(p)}${pnpmNeeds(p)}`)}`;

export const pnpm9 = (pad) => `lockfileVersion: '9.0'
importers:
  .:
    dependencies: ${DIRECT}
packages:
${each(pad, (p) => `  ${p.name}@${p.version}:\n${resolution(p)}`)}
snapshots:
${each(pad, (p) => `  ${p.name}@${p.version}:${p.needs ? `\n${pnpmNeeds(p)}` : ' {}'}`)}`;

export const yarnClassic = (pad) => `# yarn lockfile v1

${each(
  pad,
  ({ name, version, range, wants }) => `${name}@${range}:
  version "${version}"
  resolved "${tarball(name, version)}"
  integrity sha512-${name}${version}
${wants ? `  dependencies:\n    pad "${wants}"\n` : ''}`,
)}`;

export const yarnBerry = (pad) => `__metadata:
  version: 8

"app@workspace:.":
  version: 0.0.0-use.local
  resolution: "app@workspace:."
  dependencies: {table: "npm:^1.0.0", title: "npm:^1.0.0"}

${each(
  pad,
  ({ name, version, range, wants }) => `"${name}@npm:${range}":
  version: ${version}
  resolution: "${name}@npm:${version}::__archiveUrl=${encodeURIComponent(tarball(name, version))}"
  checksum: sha512-${name}${version}
${wants ? `  dependencies:\n    pad: "npm:${wants}"\n` : ''}`,
)}`;

const bun = (pad) => `{
  "lockfileVersion": 1, // with comments and trailing commas
  "workspaces": { "": ${JSON.stringify(PACKAGE_JSON)}, },
  "packages": {
${each(pad, ({ name, version, wants }) => {
  const details = wants ? { dependencies: { pad: wants } } : {};
  const entry = [`${name}@${version}`, tarball(name, version), details, `sha512-${name}${version}`];
  return `    "${version === '2.0.0' ? 'title/pad' : name}": ${JSON.stringify(entry)},`;
})}
  },
}`;

const asJson = (write) => (pad) => JSON.stringify(write(pad), null, 2);

/** A title, the file's name, and its text for a version of pad 1. */
export const JS_LOCKS = [
  ['npm 1', 'npm-shrinkwrap.json', asJson(npm1)],
  ['npm 3', 'package-lock.json', asJson(npm3)],
  ['pnpm 5', 'pnpm-lock.yaml', pnpm5],
  ['pnpm 6', 'pnpm-lock.yaml', pnpm6],
  ['pnpm 9', 'pnpm-lock.yaml', pnpm9],
  ['Yarn classic', 'yarn.lock', yarnClassic],
  ['Yarn Berry', 'yarn.lock', yarnBerry],
  ['Bun', 'bun.lock', bun],
];

// One Python project likewise. It asks for `framekit` and `ticktock`; `framekit` needs `padlet-core`.

export const PYPROJECT =
  '[project]\nname = "board"\nversion = "1.0"\ndependencies = ["framekit", "ticktock>=3"]\n';

export const DISTRIBUTIONS = { framekit: { needs: ['Padlet_Core (>=1)'] }, padlet_core: {}, ticktock: {} };

const eachPython = (padlet, write) =>
  [
    { name: 'framekit', version: '2.0', needs: true },
    { name: 'padlet-core', version: padlet },
    { name: 'ticktock', version: '3.0' },
  ].map((entry) => write({ ...entry, hash: `sha256:${entry.name}${entry.version}` }));
const INDEX = 'https://one.example.com/simple';

export const uvLock = (padlet) => `version = 1
requires-python = ">=3.10"

[[package]]
name = "board"
version = "1.0"
source = { editable = "." }
dependencies = [{ name = "framekit" }, { name = "ticktock" }]
${eachPython(
  padlet,
  ({ name, version, needs, hash }) => `
[[package]]
name = "${name}"
version = "${version}"
source = { registry = "${INDEX}" }
wheels = [{ url = "${INDEX}/${name}.whl", hash = "${hash}" }]
${needs ? 'dependencies = [{ name = "padlet-core" }]\n' : ''}`,
).join('')}`;

const tomlPackages = (padlet, needsLine) =>
  eachPython(
    padlet,
    ({ name, version, needs, hash }) => `[[package]]
name = "${name}"
version = "${version}"
files = [{ file = "${name}.whl", hash = "${hash}" }]
source = { type = "legacy", url = "${INDEX}" }
${needs ? needsLine : ''}
`,
  ).join('');

export const poetryLock = (padlet) =>
  `${tomlPackages(padlet, 'dependencies = { Padlet_Core = ">=1" }')}[metadata]\nlock-version = "2.1"\ncontent-hash = "${padlet}"\n`;

const pdmLock = (padlet) =>
  `[metadata]\nlock_version = "4.5.0"\n${tomlPackages(padlet, 'dependencies = ["Padlet_Core>=1"]')}`;

const pylock = (padlet) => `lock-version = "1.0"
${eachPython(
  padlet,
  ({ name, version, hash }) => `[[packages]]
name = "${name}"
version = "${version}"
index = "${INDEX}"
wheels = [{ url = "${INDEX}/${name}.whl", hashes = { sha256 = "${hash}" } }]
`,
).join('')}`;

const pipfileLock = (padlet) => ({
  _meta: { 'pipfile-spec': 6, sources: [{ url: INDEX }] },
  default: Object.fromEntries(
    eachPython(padlet, ({ name, version, hash }) => [name, { version: `==${version}`, hashes: [hash] }]),
  ),
});

export const compiled = (padlet) => `--index-url ${INDEX}
${eachPython(
  padlet,
  ({ name, version, hash }) =>
    `${name}==${version} \\\n    --hash=${hash}\n    # via ${name === 'padlet-core' ? 'framekit' : '-r requirements.in'}\n`,
).join('')}`;

export const PYTHON_LOCKS = [
  ['uv.lock', uvLock],
  ['poetry.lock', poetryLock],
  ['pdm.lock', pdmLock],
  ['pylock.toml', pylock],
  ['Pipfile.lock', asJson(pipfileLock)],
  ['requirements.txt', compiled],
];
