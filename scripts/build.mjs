// Bundles the CLI, the probes and the UI into dist/, or into the folder given as the first argument.
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { licenceNotices } from './licences.mjs';
import { root } from './shell.mjs';

const out = resolve(process.argv[2] ?? join(root, 'dist'));
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @type {(folder: string) => string[]} */
const filesUnder = (folder) =>
  readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('__pycache__'))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();

// Caches are keyed by this, so no build ever trusts what other code worked out.
const buildId = createHash('sha256').update(JSON.stringify(manifest));
for (const file of [...filesUnder('src'), ...filesUnder('probes')]) buildId.update(readFileSync(file));

rmSync(out, { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts', trial: 'src/cli/trial.ts' },
  outdir: out,
  bundle: true,
  splitting: true,
  minifySyntax: true,
  minifyWhitespace: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(manifest.dependencies),
  define: {
    BUNDLE_VERSION: JSON.stringify(manifest.version),
    BUNDLE_ID: JSON.stringify(buildId.digest('hex').slice(0, 12)),
  },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
});

// Each probe becomes one file with no imports of ours: .cts to CommonJS, .mts to an ES module.
for (const [format, from, to] of /** @type {const} */ ([
  ['cjs', '.cts', '.cjs'],
  ['esm', '.mts', '.mjs'],
])) {
  await build({
    entryPoints: filesUnder('probes').filter((file) => file.endsWith(from)),
    outbase: join(root, 'probes'),
    outdir: join(out, 'probes'),
    outExtension: { '.js': to },
    bundle: true,
    packages: 'external',
    format,
    platform: 'node',
    target: 'node18',
  });
}
for (const file of filesUnder('probes').filter((name) => /\.(?:py|go|java|gradle)$/.test(name))) {
  cpSync(file, join(out, file.slice(root.length)));
}

const web = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: 'web/main.tsx', out: 'app' },
    { in: 'web/app.css', out: 'app' },
  ],
  outdir: join(out, 'web'),
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  target: 'es2022',
});
for (const name of ['index.html', 'icon.svg']) cpSync(join(root, 'web', name), join(out, 'web', name));

const bundled = Object.keys({ ...metafile.inputs, ...web.metafile.inputs });
writeFileSync(join(out, 'THIRD-PARTY-LICENSES.txt'), licenceNotices(bundled));
