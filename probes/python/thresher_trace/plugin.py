"""Gives pytest's tests, files and shared fixtures a span each."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Generator
from types import FunctionType
from typing import TYPE_CHECKING, Any

import pytest

from .places import file_of

if TYPE_CHECKING:
    from . import Tracer
    from .spans import Label

Wrapper = Generator[None, Any, None]

# A test with one of these marks needs others of its file to have run.
ORDERING_MARKS = {"order", "run", "dependency", "depends", "incremental"}
LOG_LINES_BUFFERED = 1000


class TracePlugin:
    def __init__(
        self, tracer: Tracer, place_of: Callable[[pytest.Item | pytest.Collector], dict[str, str]]
    ) -> None:
        self.tracer = tracer
        self.spans = tracer.spans
        self.place_of = place_of
        self.collected: dict[str, bool] = {}
        self.tests: dict[pytest.Item, tuple[str, str, str]] = {}
        self.fixtures: dict[object, Label] = {}
        self.finishing: dict[object, set[Label]] = {}

    def path_of(self, node: pytest.Item | pytest.Collector) -> str | None:
        return self.tracer.places.of(self.place_of(node)["path"])

    def label_of(self, item: pytest.Item) -> tuple[str, str, str]:
        place = self.place_of(item)
        return ("test", self.tracer.places.of(place["path"]) or "", place["name"])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        is_in_file = any(
            isinstance(node, pytest.File) and not isinstance(node, pytest.Package)
            for node in collector.listchain()
        )
        path = self.path_of(collector) if is_in_file else None
        if path is None:
            yield
            return
        span = self.spans.open(self.spans.of(("file", path, "")))
        outcome = yield
        # A doctest is made from the file's text, and so is a test of a kind that we do not know.
        if isinstance(collector, pytest.File):
            is_text = not isinstance(collector, pytest.Module) or "Doctest" in type(collector).__name__
            span.add(("read" if is_text else "load", path, ""))
        elif isinstance(collector, pytest.Class) and has_own_test_names(collector.config):
            span.update(("read", base, "") for base in self.files_of_bases(collector.obj) if base != path)
        self.spans.close_from(span)
        self.spans.stamp(("file", path, ""))
        is_whole = outcome.excinfo is None and not outcome.get_result().failed
        self.collected[path] = self.collected.get(path, True) and is_whole

    def files_of_bases(self, kind: type) -> list[str]:
        files = [file_of(sys.modules.get(base.__module__)) for base in kind.__mro__[1:]]
        return [path for path in map(self.tracer.places.of, files) if path is not None]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_pycollect_makeitem(self, obj: object) -> Wrapper:
        # Parameters make thousands of tests of one function.
        if type(obj) is FunctionType and "pytestmark" in vars(obj):
            self.tracer.calls.relax()
        yield
        self.tracer.calls.tighten()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self) -> Wrapper:
        self.tracer.calls.relax()
        yield
        self.tracer.calls.tighten()

    def note_plan(self, items: list[pytest.Item], skipped: set[str]) -> None:
        """Lists each file's tests, before any is left out for being unaffected."""
        plans: dict[str, list[tuple[str, str]]] = {
            path: [] for path, whole in self.collected.items() if whole
        }
        ordered = set()
        for item in items:
            _, path, name = self.tests[item] = self.label_of(item)
            if path in plans:
                plans[path].append((name, name.partition("[")[0] if has_positional_id(item) else name))
                if any(mark.name in ORDERING_MARKS for mark in item.iter_markers()):
                    ordered.add(path)
        left_out = {self.tracer.places.of(path) for path in skipped}
        for path, tests in plans.items():
            if path not in left_out:
                self.spans.report(
                    "plan", path, [(name, "" if path in ordered else unit) for name, unit in tests]
                )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        serving = self.tracer.children.still_running()
        span = self.spans.open(set(serving))
        yield
        self.tracer.calls.settle()
        self.spans.close_from(span)
        label = self.tests.get(item) or self.label_of(item)
        self.spans.log.link("uses", label, span, self.spans.clock)
        self.spans.report("ended", *label[1:])
        if len(self.spans.log.lines) > LOG_LINES_BUFFERED:
            self.spans.log.flush()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Wrapper:
        self.spans.top.update(self.fixtures_of(getattr(item, "_request", None)))
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> Wrapper:  # noqa: ANN401
        if request.scope == "function":
            yield
            return
        # Each set-up has its own span, since one fixture may do other work for each module or parameter.
        label: Label = (
            "fixture",
            self.path_of(request._pyfuncitem) or "",
            f"{fixturedef.argname} {request.node.name}",
        )
        self.fixtures[fixturedef] = label
        self.spans.top.add(label)
        running = self.tracer.children.running
        before = set(running)
        span = self.spans.open(self.spans.of(label))
        yield
        span.update(self.fixtures_of(request))
        self.spans.close(span)
        self.spans.stamp(label)
        # A child that a fixture starts serves the fixture's users.
        for pid in set(running) - before:
            del running[pid]

        # Added last, so it runs before the fixture's own teardown.
        def reopen() -> None:
            self.spans.top.add(label)
            self.finishing[fixturedef] = self.spans.open(span)

        fixturedef.addfinalizer(reopen)

    def pytest_fixture_post_finalizer(self, fixturedef: object) -> None:
        if fixturedef in self.finishing:
            self.spans.close(self.finishing.pop(fixturedef))

    def fixtures_of(self, request: object) -> list[Label]:
        """Those that it asked for by name too, and those that an earlier test had already set up."""
        try:
            used = getattr(request, "_fixture_defs", {}).values()
            # An overridden fixture is listed under no name, though the one that overrides it may use it.
            # pytest 7 has None here for `request` itself.
            namesakes = filter(None, getattr(request, "_arg2fixturedefs", {}).values())
            shadowed = [one for definitions in namesakes for one in definitions[:-1]]
            return [self.fixtures[one] for one in (*used, *shadowed) if one in self.fixtures]
        except Exception as error:
            # Both attributes are private to pytest. A change to them may cost the trace, but not the test.
            self.spans.doubt(error)
            return []

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        # A conftest.py belongs to the tests below it, whenever pytest happened to load it.
        for label, used in self.spans.lasting.items():
            if label[0] == "startup":
                used -= {one for one in used if one[0] == "load" and one[1].endswith("conftest.py")}
        self.spans.finish()


def has_own_test_names(config: pytest.Config) -> bool:
    """An edit is known to add a test by the prefix `test`. With other names, any edit to a base may."""
    return not all(pattern.startswith("test") for pattern in config.getini("python_functions"))


def has_positional_id(item: pytest.Item) -> bool:
    """An id such as `graph0` names a place in a list, and another run may have another value there."""
    spec = getattr(item, "callspec", None)
    return spec is not None and any(
        re.search(rf"(?:^|-){re.escape(name)}\d", spec.id) for name in spec.params
    )
