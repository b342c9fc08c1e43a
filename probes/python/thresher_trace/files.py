"""Notes the files and variables that are read, the folders listed and the paths probed."""

from __future__ import annotations

import os
import sys
from os import O_RDWR, O_TRUNC, O_WRONLY
from sys import _getframe

from .places import PROJECT, RUNNER, STANDARD
from .stand_in import replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

    from .places import Places
    from .spans import Spans

# What these look at in the project is the code that is being loaded, or the packages that are installed.
METADATA = ("importlib.metadata",)
LOADERS = (*METADATA, "importlib._bootstrap", "_frozen_importlib", "zipimport", "warnings", "_py_warnings")


def watch(spans: Spans, places: Places) -> dict[str, Callable[..., None]]:
    """Installs what no audit event covers, and returns the handlers for those that do."""
    # What a test has written itself is no input of it.
    written = spans.written

    def note(kind: str, given: object) -> None:
        path = places.of(given)
        if path is None or path in written:
            return
        is_source = path.endswith((".py", ".pyc"))
        owner = places.caller(_getframe(1), LOADERS if is_source or kind != "read" else METADATA)
        if owner == RUNNER:
            return
        spans.top.add((kind, path, ""))
        # A package may keep what it has read, as a template engine does, and serve it to a later test.
        if owner not in (PROJECT, STANDARD) and not is_source:
            spans.of(("package", "", owner)).add((kind, path, ""))

    def on_open(given: object, _mode: object, flags: int) -> None:
        if flags & O_TRUNC:
            written.add(places.of(given) or "")
            written.discard("")
        elif flags & (O_WRONLY | O_RDWR) != O_WRONLY:
            note("read", given)

    def on_list(given: object) -> None:
        note("list", "." if given is None else given)

    def on_link(source: object, target: object, *_rest: object) -> None:
        note("tree", os.path.join(os.path.dirname(os.fsdecode(target)), os.fsdecode(source)))  # type: ignore[arg-type]

    def on_database(given: object) -> None:
        is_address = isinstance(given, str) and given.startswith("file:")
        note("read", str(given)[len("file:") :].partition("?")[0] if is_address else given)

    def noting(kind: str) -> Callable[..., Any]:
        def call(original: Callable[..., Any], /, *arguments: object, **options: object) -> object:
            try:
                given = arguments[0] if arguments else options.get("path")
                note(kind, given)
                if original is real_stat and places.of(given) and wants_size(_getframe(2)):
                    note("read", given)
            except Exception as error:
                spans.doubt(error)
            return original(*arguments, **options)

        return call

    real_stat = os.stat
    for name in ("stat", "lstat", "access"):
        replace(os, name, noting("probe"))
    # Before 3.11, pathlib keeps its own reference.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in ("stat", "lstat"):
        replace(accessor, name, noting("probe"))
    # inspect and traceback get source from this cache, so only the first reader opens the file.
    replace(sys.modules.get("linecache"), "getlines", noting("read"))
    watch_variables(spans, places)
    return {
        "open": on_open,
        "os.listdir": on_list,
        "os.scandir": on_list,
        "os.fwalk": lambda top, *_: note("tree", top),
        "os.symlink": on_link,
        "os.link": lambda source, *_: note("read", source),
        "os.chdir": lambda given: note("probe", given),
        "sqlite3.connect": on_database,
        "ctypes.dlopen": lambda given: note("read", given),
    }


def wants_size(frame: FrameType | None) -> bool:
    """False where the caller of `stat` asks only whether a file is there."""
    while frame is not None and frame.f_code.co_name == "stat":
        frame = frame.f_back
    return frame is None or not frame.f_code.co_name.lstrip("_").startswith(
        ("exists", "is", "resolve", "same")
    )


def watch_variables(spans: Spans, places: Places) -> None:
    environment: Any = type(os.environ)
    get, iterate = environment.__getitem__, environment.__iter__
    # A copy of the whole environment, made for a child or to be put back later, reads no variable.
    being_copied: list[object] = []

    def __iter__(self: object) -> Iterator[object]:
        being_copied[:] = reversed(list(iterate(self)))
        return iterate(self)  # type: ignore[no-any-return]

    def __getitem__(self: object, name: object) -> object:
        if being_copied[-1:] == [name]:
            del being_copied[-1:]
        elif type(name) is str:
            label = ("variable", "", name)
            if label not in spans.top and places.caller(_getframe(1)) != RUNNER:
                spans.top.add(label)
        return get(self, name)

    environment.__getitem__, environment.__iter__ = __getitem__, __iter__
