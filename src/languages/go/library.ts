// What Go's standard library and other packages can do with the repository's files.
import { abilityTable, words } from '../ability-table.ts';
import type { Ability } from '../outline.ts';

const STANDARD = new Set(
  words(`C archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag
    fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort
    strconv strings structs sync syscall testing text time unicode unique unsafe weak`),
);

/** By import path and name. */
export const STANDARD_ABILITIES = abilityTable([
  [
    ['read'],
    `os.Open os.OpenFile os.ReadFile os.Stat os.Lstat os.Readlink io/ioutil.ReadFile net/http.ServeFile
    crypto/tls.LoadX509KeyPair archive/zip.OpenReader text/template.ParseFiles html/template.ParseFiles
    go/parser.ParseFile plugin.Open syscall.Open debug/elf.Open`,
  ],
  [
    ['read', 'list'],
    `os.ReadDir os.DirFS os.OpenRoot os.OpenInRoot os.CopyFS io/ioutil.ReadDir path/filepath.Glob path/filepath.Walk
    path/filepath.WalkDir net/http.Dir text/template.ParseGlob html/template.ParseGlob go/parser.ParseDir`,
  ],
  [['roam'], 'os.Getwd os.Chdir path/filepath.Abs'],
  [['locate'], 'runtime.Caller'],
  [
    ['spawn'],
    'os/exec.Command os/exec.CommandContext os/exec.Cmd os.StartProcess syscall.Exec syscall.ForkExec go/build.Import go/importer.ForCompiler',
  ],
]);

/** Importing these registers something, or changes how the program behaves. */
export const ACTS_ON_IMPORT =
  /^(?:C|expvar|testing(?:\/quick)?|time\/tzdata|net\/http(?:\/.*)?|image\/(?:gif|jpeg|png)|crypto\/(?:md5|sha\d+|tls|x509))$/;

const ONLY_COMPUTES =
  /^(?:github\.com\/(?:google\/(?:go-cmp|uuid)|pkg\/errors|davecgh\/go-spew)|golang\.org\/x\/(?:exp|sync|text))(?:\/|$)/;
const STARTS_PROGRAMS =
  /^golang\.org\/x\/tools\/|\/(?:gexec|icmd|testscript|testcontainers-go|go-cmdtest)(?:\/|$)/;

/** A module's own path need not have a dot, so the first part is looked up. */
export function isStandard(path: string): boolean {
  return STANDARD.has(path.replace(/\/.*/, ''));
}

export function abilitiesOfPackage(path: string): Ability[] {
  if (isStandard(path) || ONLY_COMPUTES.test(path)) return [];
  return STARTS_PROGRAMS.test(path) ? ['read', 'spawn'] : ['read'];
}

/** No hook shows a connection, so a test that is built with such a package is taken to make one. */
export function mayConnect(path: string): boolean {
  if (isStandard(path))
    return /^(?:net(?:\/(?:http|rpc|smtp).*)?|database\/sql|crypto\/tls|log\/syslog)$/.test(path);
  return !ONLY_COMPUTES.test(path) && !path.startsWith('github.com/stretchr/testify');
}
