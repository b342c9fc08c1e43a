import { describe, expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { effectsOf, installed, summaryOf, withBomAndCrlf } from './harness.ts';
import { compiled, DISTRIBUTIONS, PYTHON_LOCKS, poetryLock, uvLock } from './samples.ts';

const environment = (more = {}) => ({ sitePackages: installed({ ...DISTRIBUTIONS, ...more }) });
const bump = (context) => summaryOf('uv.lock', uvLock('1.0'), uvLock('1.1'), context);

describe.each(PYTHON_LOCKS)('%s', (path, lock) => {
  test('a transitive bump reaches its dependant only', async () => {
    const effects = await effectsOf(path, lock('1.0'), lock('1.1'), environment());
    expect(effects.map(({ name, importNames, reason }) => [name, importNames, reason])).toEqual([
      ['framekit', ['framekit'], 'bumps padlet-core 1.0 → 1.1, which framekit depends on'],
      ['padlet-core', ['padlet_core'], 'bumps padlet-core 1.0 → 1.1'],
    ]);
  });

  test('another hash is a change', async () => {
    const after = lock('1.0').replace('sha256:ticktock', 'sha256:other');
    expect(await summaryOf(path, lock('1.0'), after, environment())).toEqual(['top-level ticktock']);
  });

  test('another index, the spelling of a name, a BOM and CRLF are no change', async () => {
    const after = lock('1.0')
      .replaceAll('one.example', 'two.example')
      .replace(/(?<!sha256:|\/)padlet-core/, 'Padlet.Core');
    expect(await summaryOf(path, lock('1.0'), withBomAndCrlf(after), environment())).toEqual([]);
  });
});

describe('installed metadata', () => {
  test('without it a guessed import name is top-level, so that a wrong guess widens', async () => {
    expect(await bump(environment())).toEqual(['top-level framekit', 'library padlet-core']);
    expect(await bump()).toEqual(['top-level framekit', 'top-level padlet-core']);
  });

  test('well-known packages need none', async () => {
    const lock = (version) =>
      uvLock(version).replaceAll('padlet-core', 'PyYAML').replaceAll('framekit', 'pytest-frames');
    const effects = await effectsOf('uv.lock', lock('1'), lock('2'));
    expect(effects.map(({ role, importNames }) => [role, importNames])).toEqual([
      ['plugin', ['pytest_frames']],
      ['library', ['_yaml', 'yaml']],
    ]);
  });

  test('what only a development tool needs selects nothing by itself', async () => {
    const lock = (version) => uvLock(version).replaceAll('framekit', 'sphinx');
    expect(await summaryOf('uv.lock', lock('1'), lock('2'))).toEqual([
      'library padlet-core',
      'library sphinx',
    ]);
  });

  test('import names come from RECORD and top_level.txt', async () => {
    const record = [
      'pad/a.py',
      'single.py',
      '_fast.cpython-312-x86_64.so',
      '__pycache__/single.pyc',
      '../../bin/pad',
      'pad.libs/x.so',
    ];
    const context = environment({ padlet_core: { record, 'top_level.txt': 'extra\r\n' } });
    const [, effect] = await effectsOf('uv.lock', uvLock('1.0'), uvLock('1.1'), context);
    expect(effect.importNames).toEqual(['_fast', 'extra', 'pad', 'single']);
  });

  test.each([[{ 'entry_points.txt': '[pytest11]\npad = pad.plugin\n' }], [{ record: ['pad.pth'] }]])(
    '%j makes a plugin',
    async (padlet_core) => {
      expect(await bump(environment({ padlet_core }))).toEqual(['top-level framekit', 'plugin padlet-core']);
    },
  );

  test("an extra is an edge, unless it is for the package's maintainers", async () => {
    const withExtra = (extra) => environment({ ticktock: { needs: [`padlet-core; extra == '${extra}'`] } });
    expect(await bump(withExtra('fast'))).toEqual([
      'top-level framekit',
      'library padlet-core',
      'top-level ticktock',
    ]);
    expect(await bump(withExtra('docs'))).toEqual(['top-level framekit', 'library padlet-core']);
  });

  test('an egg installed beside the lockfile is a dependant too', async () => {
    const site = new Project().write({
      'old_egg-1.0-py3.12.egg-info/requires.txt': 'padlet-core\n\n[test]\nticktock\n',
    });
    expect(
      await bump({ sitePackages: [...installed(DISTRIBUTIONS), site.root, `${site.root}/absent`] }),
    ).toEqual(['top-level framekit', 'top-level old-egg', 'library padlet-core']);
  });

  test("the project's own editable install is no plugin", async () => {
    const board = {
      needs: ['framekit'],
      record: ['board.pth'],
      'direct_url.json': '{"dir_info": {"editable": true}}',
    };
    expect(await bump(environment({ board }))).toEqual(['top-level framekit', 'library padlet-core']);
  });
});

describe('uv and Poetry', () => {
  test("the project's own version is no change, and its Python is the project's", async () => {
    expect(await summaryOf('uv.lock', uvLock('1.5'), uvLock('1.5').replace('"1.0"', '"2.0"'))).toEqual([]);
    expect(await summaryOf('uv.lock', uvLock('1'), uvLock('1').replace('3.10', '3.12'))).toEqual([
      'project .: changed "requires-python"',
    ]);
  });

  test('a workspace member declares for its own folder', async () => {
    const lock = (version) => uvLock(version).replace('editable = "."', 'editable = "libs/board"');
    expect(await summaryOf('uv.lock', lock('1'), lock('2'), environment())).toEqual([
      'library framekit',
      'library padlet-core',
      'top-level libs/board:framekit',
    ]);
  });

  test('a project installed from a folder beside the lockfile shares its packages', async () => {
    const shared =
      '[[package]]\nname = "shared"\nversion = "1"\nsource = { type = "directory", url = "../shared" }\n';
    expect(
      await summaryOf('app/poetry.lock', shared + poetryLock('1'), shared + poetryLock('2'), environment()),
    ).toEqual([
      'top-level app:framekit',
      'library app:padlet-core',
      'library shared:framekit',
      'library shared:padlet-core',
    ]);
  });

  test('one of two locked versions of a name changes it', async () => {
    const fork = (version) => `${uvLock('1')}\n[[package]]\nname = "ticktock"\nversion = "${version}"\n`;
    const [effect] = await effectsOf('uv.lock', fork('4.0'), fork('4.1'));
    expect(effect.reason).toBe('bumps ticktock 3.0, 4.0 → 3.0, 4.1');
  });

  test('Poetry takes what is declared from pyproject.toml', async () => {
    const files = { 'pyproject.toml': '[tool.poetry.dependencies]\npadlet_core = "*"\n' };
    expect(
      await summaryOf('poetry.lock', poetryLock('1'), poetryLock('2'), { ...environment(), files }),
    ).toEqual(['top-level framekit', 'top-level padlet-core']);
  });
});

describe('requirements files', () => {
  const frozen = (version) =>
    `framekit==2.0\npadlet-core==${version}\nticktock==3.0\nwinonly==1 ; os_name == "nt"\n`;

  test('layout, order and comments are no change', async () => {
    const before = 'a[x,y]>=1,<2; os_name=="nt"\nb==1 --hash=sha256:1 --hash=sha256:2\n    # via a\n';
    const after =
      "# pins\nB == 1 \\\n  --hash=sha256:2 \\\n  --hash sha256:1  # why\n\nA [y, x] (<2, >=1) ; os_name == 'nt'";
    expect(await summaryOf('requirements.txt', before, after)).toEqual([]);
  });

  test.each([
    'ticktock[fast]',
    'ticktock ; os_name == "nt"',
    'ticktock @ https://example.com/t.zip#sha256=1',
    '-e git+https://example.com/t@v2#egg=ticktock',
  ])('%s changes that package', async (line) =>
    expect(await summaryOf('requirements.txt', 'ticktock', line, environment())).toEqual([
      'top-level ticktock',
    ]),
  );

  test.each(['-r base.txt', '-c pins.txt', '-e .', './vendor/x.whl', '--index-url https://example.com'])(
    '%s selects the project',
    async (line) => {
      expect(await summaryOf('requirements.txt', 'a\n', `a\n${line}\n`)).toEqual([
        `project .: changed "${line}"`,
      ]);
    },
  );

  test('a list of `# via` names gives edges, and a name from outside the file declares', async () => {
    const lock = (version) =>
      `idna==${version}\n    # via\n    #   -c pins.txt\n    #   requests\nrequests==1\n    # via board\n`;
    expect(await summaryOf('requirements.txt', lock(1), lock(2))).toEqual([
      'library idna',
      'top-level requests',
    ]);
  });

  test('a .in file takes edges from what was compiled from it', async () => {
    const files = { 'requirements.txt': compiled('1.0') };
    expect(await summaryOf('requirements.in', 'framekit\n', 'framekit\npadlet-core<2\n', { files })).toEqual([
      'top-level framekit',
      'top-level padlet-core',
    ]);
  });

  test('a plain list takes edges from the environment, and installs for the enclosing project', async () => {
    const context = { ...environment(), files: { 'api/setup.py': '' } };
    expect(await summaryOf('api/tests/requirements.txt', frozen(1), frozen(2), context)).toEqual([
      'top-level api:framekit',
      'top-level api:padlet-core',
    ]);
  });

  test('where edges cannot be known it widens, except for a development tool', async () => {
    expect(await summaryOf('requirements.txt', frozen(1), frozen(2))).toEqual([
      'project .: bumps padlet-core 1 → 2, and no environment is installed to tell what uses that',
    ]);
    const context = { ...environment(), files: { 'requirements/base.txt': 'absent\n' } };
    expect(
      await summaryOf(
        'requirements/dev.txt',
        '-r base.txt\nticktock==1',
        '-r base.txt\nticktock==2',
        context,
      ),
    ).toEqual(['project .: bumps ticktock 1 → 2, and absent is not installed to tell whether it uses that']);
    expect(await summaryOf('requirements.txt', 'a\nruff==1', 'a\nruff==2')).toEqual(['library ruff']);
  });
});
