"""Selects and quarantines inside a project's own pytest command.

Load it with `-p thresher_plugin`. It does nothing unless THRESHER_TEST_OPTIMIZATION is 1, and where
thresher fails every test runs. The work is done by the probe that `thresher run` uses.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pytest

CLI = Path(__file__).resolve().parents[2] / "cli.js"


def pytest_configure(config: pytest.Config) -> None:
    # Taken away, since a test may start pytest on a project of its own.
    is_on = os.environ.pop("THRESHER_TEST_OPTIMIZATION", "") == "1"
    folder = getattr(config, "workerinput", {}).get("thresher")
    if is_on and not hasattr(config, "workerinput"):
        scratch = TemporaryDirectory(prefix="thresher-")
        config.add_cleanup(scratch.cleanup)
        session = Session(config, scratch.name)
        if session.ask("plan", "--", *map(str, config.invocation_params.args)) is not None:
            folder = scratch.name
            config.pluginmanager.register(session)
    if folder:
        sys.path.insert(0, folder)
        config.pluginmanager.import_plugin("thresher_probe")


class Worker(Protocol):
    """What xdist hands to its hook."""

    workerinput: dict[str, object]


class Session:
    def __init__(self, config: pytest.Config, folder: str) -> None:
        self.folder = folder
        self.cwd = config.invocation_params.dir
        # Tests may change the environment.
        self.env = dict(os.environ)
        self.failures = 0

    def ask(self, question: str, *args: str) -> str | None:
        argv = ["node", str(CLI), "plugin", question, "pytest", self.folder, *args]
        try:
            done = subprocess.run(argv, cwd=self.cwd, env=self.env, stdout=subprocess.PIPE, text=True)
        except OSError as error:
            print(f"thresher: Every test runs, because node did not start: {error}", file=sys.stderr)
            return None
        return done.stdout if done.returncode == 0 else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Worker) -> None:
        node.workerinput["thresher"] = self.folder

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.failures += report.failed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, None]:
        yield
        is_excused = (self.ask("record") or "").strip() == "excused"
        # A coverage threshold adds to that count, and is not excused.
        has_only_test_failures = session.testsfailed == self.failures
        if session.exitstatus == pytest.ExitCode.TESTS_FAILED and is_excused and has_only_test_failures:
            session.exitstatus = pytest.ExitCode.OK
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self.leaves_out_tests():
            session.exitstatus = pytest.ExitCode.OK

    def leaves_out_tests(self) -> bool:
        plan = json.loads(Path(self.folder, "plan.json").read_text("utf-8"))
        return bool(plan["skip"] or plan["skip_tests"])
