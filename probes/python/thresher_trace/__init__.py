"""Records what a Python process uses of a repository. src/model/trace.ts describes the log.

Nothing here may change what a test does. The package imports little that Python has not loaded by itself,
since a child process starts with it, and binds what it needs before any test can patch that.
"""

from __future__ import annotations

import os
import sys

from . import children, files, imports
from .places import Places
from .spans import ChildSpans, Log, Spans

# Not from `typing`, which is slow to load. Type checkers go by the name.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calls import Calls
    from .routines import Keepers


class Tracer:
    def __init__(self, spans: Spans, keepers: Keepers) -> None:
        with open(os.path.join(children.FOLDER, "root"), "rb") as file:
            self.places = Places(os.fsdecode(file.read()), os.path.dirname(children.FOLDER))
        self.spans = spans
        self.calls = watch_calls(spans, self.places, keepers)
        self.children = children.Children(spans)
        handlers: dict[str, Callable[..., None]] = {
            **self.calls.audited(),
            **self.children.audited(),
            **files.watch(spans, self.places),
        }
        imports.watch(spans, self.places)

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*arguments)
                except Exception as error:
                    spans.doubt(error)

        sys.addaudithook(audit)


def watch_calls(spans: Spans, places: Places, keepers: Keepers) -> Calls:
    if hasattr(sys, "monitoring"):
        from .monitored import Monitored

        return Monitored(spans, places, keepers)
    from .traced import Traced

    return Traced(spans, places, keepers)


def start(name: str, keepers: Keepers) -> Tracer:
    return Tracer(Spans(Log(name)), keepers)


def start_in_child() -> None:
    token = children.claim_environment()
    if token:
        spans = ChildSpans(token)
        Tracer(spans, {"files": {}, "wrapped": []})
        spans.announce()
