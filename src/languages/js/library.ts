// What Node's own modules and well-known packages can do with a repository's files.
import { extensionOf } from '../../model/paths.ts';
import { abilityTable, longestMatch, words } from '../ability-table.ts';
import { type Ability, rootOf } from '../outline.ts';

/** Each function of `fs`, in its callback and synchronous forms. */
const fs = (names: string): string =>
  words(names)
    .map((name) => `fs.${name} fs.${name}Sync`)
    .join(' ');

const BY_NAME = abilityTable([
  [['read', 'list'], 'fs Bun.Glob Deno.readDir Deno.readDirSync'],
  [
    ['read'],
    `${fs('readFile open read exists access stat lstat realpath readlink copyFile')} fs.createReadStream
     fs.openAsBlob sqlite wasi process.dlopen process.loadEnvFile Bun.file Deno.readFile Deno.readTextFile Deno.open
     Deno.readFileSync Deno.readTextFileSync`,
  ],
  [
    [],
    `${fs('writeFile appendFile write mkdir mkdtemp rm rmdir unlink close chmod')} fs.createWriteStream fs.constants
     module.exports module.builtinModules module.isBuiltin module.createRequire module.id module.hot
     require.main require.cache require.resolve`,
  ],
  [['locate'], '__dirname __filename import.meta.url import.meta.dirname import.meta.filename'],
  [['roam'], 'process.cwd'],
  [['spawn'], 'child_process cluster test.run Bun.spawn Bun.spawnSync Bun.$ Deno.Command'],
  [
    ['import'],
    `require vm repl worker_threads.Worker module.register module.registerHooks module.Module module._load
     module.require module.constructor module.parent.require require.main.require`,
  ],
  [['import', 'reflect'], 'eval'],
]);

/** Globals, which are in reach without an import. */
const GLOBALS = new Set(words('__dirname __filename import process require module eval Bun Deno'));
const MODULES = new Set([...BY_NAME.keys()].map(rootOf));

export function isWatchedGlobal(name: string): boolean {
  return GLOBALS.has(name);
}

/** The name that the table knows a built-in module by; undefined for any other module. */
export function watchedModule(specifier: string): string | undefined {
  const name = specifier.replace(/^node:|\/(?:promises|posix)$/g, '');
  const needsPrefix = name === 'test' || name === 'sqlite';
  return name === 'path' || (MODULES.has(name) && (!needsPrefix || name !== specifier)) ? name : undefined;
}

export function abilitiesOfName(name: string): Ability[] {
  // Whoever is handed one of these whole can use any part of it.
  if (name === 'worker_threads') return ['import'];
  if (name === 'process') return ['roam'];
  if (name === 'import.meta') return ['locate'];
  return longestMatch(BY_NAME, name.replace(/\.(?:promises|default)\b/g, '')) ?? [];
}

/** Matchers that compare with a stored file. */
export const READING_MATCHER =
  /^to(?:Match\w*(?:File|Image|Specific)\w*|HaveScreenshot|MatchScreenshot)$|^fileSnapshot$/;

const PACKAGES = abilityTable([
  [
    [],
    `vitest jest @jest @vitest chai sinon expect fast-check react react-dom react-test-renderer preact vue @vue svelte
     solid-js @testing-library lodash lodash-es ramda zod yup valibot date-fns dayjs luxon uuid nanoid clsx classnames
     tslib @babel/runtime core-js rxjs immer redux @reduxjs reflect-metadata semver ms debug chalk picocolors prop-types
     msw jest-environment-node jest-environment-jsdom`,
  ],
  [['read', 'list'], 'fs-extra graceful-fs fdir readdirp klaw chokidar'],
  [['list', 'roam'], 'glob fast-glob globby tinyglobby prettier madge dependency-cruiser'],
  [['list', 'roam', 'import'], 'typescript ts-morph tsd eslint'],
  [
    ['read', 'spawn'],
    `execa zx shelljs cross-spawn tinyexec nano-spawn node-pty @npmcli/promise-spawn testcontainers @testcontainers
     cli-testing-library @oclif/test playwright playwright-core puppeteer puppeteer-core selenium-webdriver webdriverio`,
  ],
  [
    ['read', 'import'],
    `esbuild vite vite-node vitest/node webpack rollup rolldown @rspack parcel @parcel browserify tsup jiti tsx ts-node
     @babel/core @babel/register proxyquire rewire esmock testdouble quibble mock-require
     import-fresh require-dir require-all require-directory @fastify/autoload awilix typeorm @mikro-orm knex umzug
     sequelize-typescript next nuxt @nuxt astro @oclif/core egg @adonisjs sails piscina tinypool workerpool threads
     jest-worker synckit bullmq bull miniflare wrangler cosmiconfig c12 config moleculer serverless aws-cdk-lib`,
  ],
]);

/** A package that we know nothing of may open any file. */
export function abilitiesOfPackage(specifier: string): Ability[] {
  const [first = '', second] = specifier.split('/');
  return PACKAGES.get(`${first}/${second}`) ?? PACKAGES.get(first) ?? ['read'];
}

const ASSETS = abilityTable([
  [[], '.json .txt .png .jpg .jpeg .gif .webp .avif .ico .svg .woff .woff2 .ttf .csv .wasm'],
  [
    ['read', 'import'],
    '.mdx .astro .coffee .marko .riot .gjs .gts .civet .res .imba .es6 .es .svx .pegjs .peggy .ne .jison',
  ],
]);

/** Style sheets, templates and the like can include other files. */
export function abilitiesOfAsset(path: string): Ability[] {
  const extension = extensionOf(path);
  // Node runs a file with no extension, such as `bin/www`, as a script.
  return extension === '' ? ['read', 'import'] : (ASSETS.get(extension) ?? ['read']);
}
