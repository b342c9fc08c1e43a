"""Skips the tests that thresher did not select, and writes down what pytest does with the rest.

thresher copies this file to a scratch folder, beside a plan.json, and loads it with `-p`. Each process
logs its own events there as they happen, so a crash loses none. src/runners/pytest/events.ts reads them.
"""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Generator
from contextlib import suppress

# Bound now, because a test may patch these modules.
from json import dumps, loads
from os import getpid
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from thresher_trace.plugin import TracePlugin

    # What an old-style hook wrapper is; pytest 7 knows no other kind.
    Wrapper = Generator[None, Any, None]

if not hasattr(pytest, "StashKey"):
    raise pytest.UsageError(f"thresher needs pytest 7 or newer, and this is {pytest.__version__}.")

SCRATCH = Path(__file__).parent
PLAN = loads((SCRATCH / "plan.json").read_text("utf-8"))
LONGEST_MESSAGE = 20_000
SKIPPED = pytest.StashKey[bool]()

# The tests' own child processes get the environment that they would have had without us.
if PLAN["python_path"] is None:
    os.environ.pop("PYTHONPATH", None)
else:
    os.environ["PYTHONPATH"] = PLAN["python_path"]

# In an audit's copy, a module that is missing must not be found in the user's own checkout.
ORIGINAL_PATH = set(filter(None, os.environ.get("THRESHER_ORIGINAL_PATH", "").split(os.pathsep)))
sys.path[:] = [entry for entry in sys.path if entry not in ORIGINAL_PATH]


def start_tracing() -> TracePlugin | None:
    """At import, so that the first conftest.py is seen. A tracer that fails costs only its traces."""
    if PLAN["trace"] is None:
        return None
    sys.path.insert(0, PLAN["trace"]["folder"])
    try:
        from thresher_trace import start
        from thresher_trace.plugin import TracePlugin

        return TracePlugin(start("pytest", PLAN["trace"]["keepers"]), place_of)
    except Exception:
        return None
    finally:
        sys.path.remove(PLAN["trace"]["folder"])


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--thresher-shuffle", type=int, help="shuffle the files and their tests with this seed")


def pytest_configure(config: pytest.Config) -> None:
    # Not at import: xdist has yet to copy the path from which its workers load this module.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != SCRATCH]
    # A test that starts pytest again with the same arguments is no part of our run.
    if "PYTEST_CURRENT_TEST" in os.environ and Recorder.is_running:
        return
    Recorder.is_running = True
    config.pluginmanager.register(Recorder(config))
    config.pluginmanager.register(Skipper(PLAN["skip"], PLAN["skip_tests"]))
    if PLAN["first"]:
        config.pluginmanager.register(Hastener(PLAN["first"]))
    if PLAN["only"] is not None or config.getoption("thresher_shuffle") is not None:
        config.pluginmanager.register(Arranger(PLAN["only"]))
    if TRACING:
        config.pluginmanager.register(TRACING)


class Skipper:
    """Works from a deny-list, so a test that thresher does not know of still runs."""

    def __init__(self, paths: list[str], tests: dict[str, list[str]]) -> None:
        self.paths = {Path(path) for path in paths}
        self.tests = {str(Path(path)): set(names) for path, names in tests.items()}

    # Unlike pytest_ignore_collect, this also reaches files that `testpaths` names one by one.
    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if is_file(collector) and collector.path in self.paths:
            collector.stash[SKIPPED] = True
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    # After every other plugin, which may need to see all of the tests.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Wrapper:
        yield
        if TRACING:
            TRACING.note_plan(items, {str(path) for path in self.paths})
        unaffected = {item: self.is_unaffected(item) for item in items} if self.tests else {}
        if any(unaffected.values()):
            config.hook.pytest_deselected(items=[item for item in items if unaffected[item]])
            items[:] = [item for item in items if not unaffected[item]]

    def is_unaffected(self, item: pytest.Item) -> bool:
        """A name without parameters stands for all of them."""
        place = place_of(item)
        names = self.tests.get(place["path"], ())
        return place["name"] in names or place["name"].partition("[")[0] in names

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # A part of the suite cannot reach a coverage threshold that was set for the whole.
        coverage = session.config.pluginmanager.get_plugin("_cov")
        if coverage is not None and (self.paths or self.tests):
            coverage.options.cov_fail_under = 0


class Hastener:
    """Moves files ahead before other plugins see them, as naming them in that order would."""

    def __init__(self, paths: list[str]) -> None:
        self.ranks = {Path(path): rank for rank, path in enumerate(paths)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items.sort(key=lambda item: self.ranks.get(item.path, len(self.ranks)))


class Arranger:
    """Repeats the tests of an earlier run in their order, whatever a plugin would make of it this time."""

    def __init__(self, wanted: list[list[str]] | None) -> None:
        self.ranks = wanted and {(str(Path(path)), name): rank for rank, (path, name) in enumerate(wanted)}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Wrapper:
        yield
        if self.ranks:
            ranks = self.rank(items, self.ranks)
            config.hook.pytest_deselected(items=[item for item in items if item not in ranks])
            items[:] = sorted(ranks, key=ranks.__getitem__)
        if (seed := config.getoption("thresher_shuffle")) is not None:
            from random import Random

            # A file's tests stay together, so that its fixtures are set up once.
            draw = Random(seed).random
            files = {path: draw() for path in dict.fromkeys(item.path for item in items)}
            items.sort(key=lambda item: (files[item.path], draw()))

    @staticmethod
    def rank(items: list[pytest.Item], ranks: dict[tuple[str, str], int]) -> dict[pytest.Item, int]:
        places = {item: ((place := place_of(item))["path"], place["name"]) for item in items}
        collected = set(places.values())
        # A name that no test has is a file's, a class's or a function's, or its parameters have new ids.
        wider = {
            (path, name.partition("[")[0]): rank
            for (path, name), rank in ranks.items()
            if (path, name) not in collected
        }
        found = {}
        for item, (path, name) in places.items():
            names = name.partition("[")[0].split("::")
            around = (wider.get((path, "::".join(names[:end]))) for end in range(len(names), -1, -1))
            rank = ranks.get((path, name), next((rank for rank in around if rank is not None), None))
            if rank is not None:
                found[item] = rank
        return found


class Recorder:
    is_running = False

    def __init__(self, config: pytest.Config) -> None:
        role = "worker" if hasattr(config, "workerinput") else "main"
        self.root = config.rootpath
        self.pid = getpid()
        self.log = (SCRATCH / f"{role}-{self.pid}.jsonl").open("ab", buffering=0)
        # Stays empty in xdist's controller, whose workers log their own tests.
        self.places: dict[str, dict[str, str]] = {}

    def write(self, kind: str, **fields: object) -> None:
        # A test may fork, or close every open file. Neither may fail it.
        if getpid() == self.pid:
            with suppress(OSError, ValueError):
                self.log.write(dumps({"kind": kind, **fields}).encode() + b"\n")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        paths = [os.path.join(config.invocation_params.dir, arg.split("::")[0]) for arg in config.args]
        if not config.getoption("pyargs") and all(map(os.path.exists, paths)):
            for path in paths:
                self.write("scope", path=path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Wrapper:
        outcome = yield
        if outcome.excinfo is None and outcome.get_result():
            self.write("ignored", path=str(collection_path))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        if is_file(collector):
            self.write("collecting", path=str(collector.path))
        outcome = yield
        if outcome.excinfo is not None:
            return
        report = outcome.get_result()
        if collector.stash.get(SKIPPED, False):
            self.write("skipped", path=str(collector.path))
        elif is_file(collector) or not report.passed:
            self.write(
                "collected",
                **place_of(collector),
                outcome=report.outcome,
                message=message_of(report),
                is_folder=not any(map(is_file, collector.listchain())),
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        places = [(item.nodeid, place_of(item)) for item in session.items]
        self.places = dict(places)
        for path, count in Counter(place["path"] for _, place in places).items():
            self.write("planned", path=path, count=count)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid in self.places:
            self.write("started", **self.places[nodeid])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.places:
            self.write(
                "report",
                **self.places.get(report.nodeid) or self.place_of_stranger(report.nodeid),
                phase=report.when,
                outcome=report.outcome,
                seconds=report.duration,
                message=message_of(report),
                is_subtest=type(report).__name__.lower() == "subtestreport",
                is_xfail=hasattr(report, "wasxfail"),
            )

    def place_of_stranger(self, nodeid: str) -> dict[str, str]:
        """For a test that a plugin made up or renamed after collection."""
        path, _, name = nodeid.partition("::")
        return {"path": str(self.root / path), "name": name}

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.write("finished", stopped=str(session.shouldfail or session.shouldstop or ""))

    def pytest_unconfigure(self) -> None:
        with suppress(OSError):
            self.log.close()


def is_file(node: object) -> bool:
    # In pytest 7 a package is a kind of file.
    return isinstance(node, pytest.File) and not isinstance(node, pytest.Package)


def place_of(node: pytest.Item | pytest.Collector) -> dict[str, str]:
    """A node ID depends on the rootdir, and xdist appends to it; the chain of names does neither."""
    names: list[str] = []
    for link in reversed(node.listchain()):
        if is_file(link):
            return {"path": str(link.path), "name": "::".join(reversed(names))}
        names.append(link.name)
    if isinstance(node, pytest.Item):
        return {"path": str(node.path), "name": node.name}
    is_old_package = node.path.name == "__init__.py"
    return {"path": str(node.path.parent if is_old_package else node.path), "name": ""}


def message_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    if report.passed:
        return ""
    if hasattr(report, "wasxfail"):
        return f"Expected to fail: {report.wasxfail}".rstrip(": ")
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    # The end of a traceback says the most.
    trace = report.longreprtext[-LONGEST_MESSAGE:]
    headline = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")[:LONGEST_MESSAGE]
    return f"{headline}\n\n{trace}".strip()


TRACING = start_tracing()
