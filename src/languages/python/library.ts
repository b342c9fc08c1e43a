// What Python's standard library and well-known packages can do with a repository's files.
import { abilityTable, longestMatch, words } from '../ability-table.ts';
import { type Ability, rootOf } from '../outline.ts';

const BY_NAME = abilityTable([
  [
    ['read'],
    `open io.open io.FileIO io.open_code codecs.open os.open os.stat os.lstat os.access os.readlink os.path.exists
     os.path.lexists os.path.isfile os.path.isdir os.path.getsize os.path.getmtime fileinput filecmp configparser
     gzip.open gzip.GzipFile bz2 lzma tarfile zipfile sqlite3 dbm shelve mailbox netrc wave gettext tokenize.open
     shutil.copy shutil.copy2 shutil.copyfile shutil.move shutil.unpack_archive ssl urllib.request xml ctypes
     pkgutil.get_data mimetypes.init py_compile argparse.FileType os.path.getctime os.path.islink
     os.path.samefile`,
  ],
  [
    ['read', 'list'],
    `os.listdir os.scandir os.walk os.fwalk glob shutil.copytree shutil.make_archive compileall
     http.server.SimpleHTTPRequestHandler
     pkgutil.iter_modules`,
  ],
  [['locate'], '__file__ __path__ __spec__'],
  [['roam'], 'os.getcwd os.curdir os.pardir pathlib.Path.cwd inspect.getfile inspect.getsourcefile'],
  [['read', 'roam'], 'importlib.resources importlib_resources'],
  [
    ['spawn'],
    `subprocess os.system os.popen os.startfile os.execl os.execle os.execlp os.execv os.execve os.execvp os.execvpe
     os.execlpe os.spawnl os.spawnle os.spawnlp os.spawnve os.spawnvpe
     os.spawnv os.spawnvp os.posix_spawn os.posix_spawnp pty.spawn asyncio.subprocess
     asyncio.create_subprocess_exec asyncio.create_subprocess_shell sys.executable anyio.run_process
     anyio.open_process trio.run_process`,
  ],
  [
    [],
    `subprocess.PIPE subprocess.STDOUT subprocess.DEVNULL subprocess.CalledProcessError subprocess.TimeoutExpired
     subprocess.CompletedProcess subprocess.SubprocessError subprocess.list2cmdline`,
  ],
  [
    ['import'],
    `__import__ importlib.import_module importlib.__import__ importlib.util importlib.machinery imp runpy zipimport
     pkgutil.walk_packages pkgutil.resolve_name pydoc.locate importlib.metadata.entry_points
     importlib_metadata.entry_points pkg_resources.iter_entry_points pkg_resources.load_entry_point
     logging.config.fileConfig unittest.TestLoader unittest.defaultTestLoader
     pytest.main pytest.importorskip werkzeug.utils.import_string code.InteractiveConsole
     code.InteractiveInterpreter importlib.metadata.EntryPoint __path__.append __path__.insert __path__.extend
     yaml.unsafe_load yaml.unsafe_load_all yaml.UnsafeLoader`,
  ],
  [['import', 'reflect'], 'eval exec doctest timeit.timeit timeit.repeat timeit.Timer'],
  [['reflect'], 'globals ply cProfile timeit'],
  [
    ['peek'],
    'sys.modules pickle.load pickle.loads pickle.Unpickler inspect.getmodule gc.get_objects logging.config.dictConfig',
  ],
  [['source'], 'inspect.getsource inspect.getsourcelines inspect.getcomments inspect.findsource linecache'],
  [['reroute'], 'sys.path site.addsitedir'],
]);

/** By a name alone, whatever it is an attribute of: methods of paths, and fixtures of pytest and its plugins. */
const BY_WORD = abilityTable([
  [
    ['read'],
    `read_text read_bytes is_file is_dir datadir shared_datadir original_datadir datafiles snapshot vcr
     data_regression file_regression num_regression dataframe_regression image_regression`,
  ],
  [['read', 'list'], 'iterdir rglob'],
  [['roam'], 'rootpath rootdir'],
  [['spawn'], 'pytester testdir script_runner subprocess_exec subprocess_shell'],
  [['import'], 'INSTALLED_APPS ROOT_URLCONF'],
  [['peek'], 'f_globals f_locals __globals__'],
  [['source'], 'f_lineno tb_lineno co_firstlineno'],
  [['reroute'], 'syspath_prepend'],
]);

/** Only as an attribute, since these are common names for other things. */
const BY_ATTRIBUTE = abilityTable([
  [['read'], 'open exists stat'],
  [['read', 'list'], 'glob walk'],
  [['import'], 'load_module exec_module'],
  [['source', 'roam'], '__file__'],
  [['roam'], '__path__'],
]);

const PARENTS = new Set(
  [...BY_NAME.keys()].flatMap((name) => (name.includes('.') ? name.replace(/\.\w+$/, '') : [])),
);

/** What helpers and compatibility modules commonly import and pass on, by the name that it then goes by. */
const PASSED_ON: ReadonlyMap<string, string> = new Map(
  words(`os sys shutil subprocess importlib pkgutil importlib_metadata importlib_resources importlib.import_module
    importlib.metadata.entry_points subprocess.Popen subprocess.check_output subprocess.check_call`).map(
    (name) => [name.slice(name.lastIndexOf('.') + 1), name],
  ),
);

/** The standard name that a name from another module is likely to be. */
export function passedOn(origin: string): string | undefined {
  return PASSED_ON.get(origin.slice(origin.lastIndexOf('.') + 1));
}

export function abilitiesOfName(fullName: string): Ability[] | undefined {
  return longestMatch(BY_NAME, fullName);
}

/** The names that a star import of this module may bring, where any of them matter. */
export function hasAbilitiesInside(module: string): boolean {
  return BY_NAME.has(module) || PARENTS.has(module);
}

export function abilitiesOfWord(word: string, isAttribute: boolean): Ability[] | undefined {
  return BY_WORD.get(word) ?? (isAttribute ? BY_ATTRIBUTE.get(word) : undefined);
}

const PACKAGES = abilityTable([
  [
    [],
    `pytest _pytest mock attr attrs typing_extensions six more_itertools hypothesis freezegun packaging markupsafe
     colorama wcwidth idna sortedcontainers annotated_types pytest_asyncio pytest_mock`,
  ],
  [
    ['read', 'spawn'],
    'sh plumbum pexpect invoke fabric delegator scripttest docker testcontainers xprocess nox tox',
  ],
  [
    ['read', 'import'],
    `django rest_framework celery alembic flask_migrate airflow scrapy hydra stevedore pluggy venusian pyramid
     connexion uvicorn gunicorn streamlit nbclient nbconvert papermill IPython behave odoo dagster kedro
     lazy_loader apipkg`,
  ],
  [
    ['list', 'roam', 'import'],
    'mypy sphinx mkdocs pylint flake8 pycodestyle mktestdocs pytest_examples sybil grimp importlinter',
  ],
]);

/** A package that we know nothing of may open any file. */
export function abilitiesOfPackage(name: string): Ability[] {
  return isStandard(name) ? [] : (longestMatch(PACKAGES, name) ?? ['read']);
}

export function isStandard(name: string): boolean {
  return STANDARD_LIBRARY.has(rootOf(name));
}

/** `sys.stdlib_module_names` of Python 3.10 to 3.14, less most private modules. */
export const STANDARD_LIBRARY: ReadonlySet<string> = new Set(
  words(`__future__ __main__ _ast _collections_abc _io _operator _thread _typeshed _winapi abc aifc annotationlib
    antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii binhex
    bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
    compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes
    curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum
    errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt
    getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib
    inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap
    marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
    nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil
    platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc
    pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets
    select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3
    sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau
    symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time
    timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing
    unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib
    xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`),
);

/** Importing one of these does something. */
const NOISY = words('__future__ __main__ antigravity idlelib readline rlcompleter site this turtledemo');
export const QUIET_MODULES: readonly string[] = [...STANDARD_LIBRARY].filter((name) => !NOISY.includes(name));
/** Other code may count on an import having loaded a module inside one of these. */
const HOLD_MODULES =
  words(`compression concurrent ctypes curses dbm distutils email encodings html http importlib logging
  multiprocessing tkinter unittest urllib wsgiref xml xmlrpc`);

/** Nothing but its own names shows whether this module has been imported. */
export function isSelfContained(specifier: string): boolean {
  const root = rootOf(specifier);
  const isLoadedAnyway = specifier === root || /^(?:collections\.abc|os\.path)$/.test(specifier);
  return isLoadedAnyway && isStandard(root) && !NOISY.includes(root) && !HOLD_MODULES.includes(root);
}
