"""The project's code objects, and the spans that some open: a module's load, and the filling of a cache."""

from __future__ import annotations

from _weakref import ref
from abc import ABCMeta
from sys import modules

from .places import RUNNER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

    from .places import Places
    from .spans import Label, Spans

    # `files` has the `functions` of Keepers in src/model/trace.ts by path, and `wrapped` all their `wraps`.
    Keepers = dict[str, Any]


class Routine:
    __slots__ = ("has_span", "hits", "is_per_object", "label", "last_line", "lines", "lingers", "memories")

    def __init__(self, path: str, code: CodeType, keepers: Keepers) -> None:
        name, line = code.co_name, code.co_firstlineno
        self.hits = 0
        self.lines: frozenset[int] | None = None
        self.last_line = 0
        self.is_per_object = self.lingers = False
        # By the id of each live object, what went into the results that it holds.
        self.memories: dict[int, tuple[set[Label], object]] = {}
        self.has_span = name == "<module>"
        if name == "<module>":
            self.label: Label = ("load", path, "")
        elif name.startswith("<"):
            # A lambda or a comprehension is a part of whatever lies around its line.
            self.label = ("line", path, -line)
        else:
            self.label = ("line", path, line)
            keeping = (
                keepers["files"].get(path, {}).get(str(line), {} if name in keepers["wrapped"] else None)
            )
            if keeping is not None:
                self.lines = frozenset(keeping["lines"]) if "lines" in keeping else None
                self.last_line = max(self.lines or [0])
                self.is_per_object = "isPerObject" in keeping and code.co_argcount > 0
                self.lingers = "lingers" in keeping
                self.has_span = True


class Brackets:
    def __init__(self, spans: Spans, places: Places) -> None:
        self.spans = spans
        self.places = places
        self.open: dict[FrameType, tuple[Routine, set[Label], object]] = {}
        self.watch_unwinding: Callable[[bool], object] = lambda _: None

    def started(self, routine: Routine, frame: FrameType) -> None:
        if routine.memories:
            memory = routine.memories.get(id(self_in(frame)))
            if memory:
                self.spans.top.update(memory[0])
        if routine.lines is None:
            self.enter(routine, frame)

    def recall_all(self, routine: Routine) -> None:
        """For a method whose calls are no longer watched, and so may be on any object."""
        for used, _ in list(routine.memories.values()):
            self.spans.top.update(used)

    def at_line(self, routine: Routine, frame: FrameType, line: int) -> None:
        if line > routine.last_line:
            self.leave(frame)
        elif routine.lines and line in routine.lines and frame not in self.open:
            self.enter(routine, frame)

    def enter(self, routine: Routine, frame: FrameType) -> None:
        is_load = routine.label[0] == "load"
        if is_load and frame.f_globals.get("__name__") == "__main__":
            self.spans.top.add(("line", routine.label[1], 0))
        elif is_load and not is_imported(frame) and self.places.caller(frame.f_back) != RUNNER:
            self.spans.top.add(("module", routine.label[1], ""))
        span = self.spans.of(routine.label) if is_load else set()
        if not self.open:
            self.watch_unwinding(True)
        self.open[frame] = (routine, self.spans.open(span), self_in(frame) if routine.is_per_object else None)

    def leave(self, frame: FrameType, is_final: bool = False) -> None:
        """The span of work that goes on elsewhere stays open until its test ends."""
        opened = self.open.get(frame)
        if opened is None or (opened[0].lingers and not is_final):
            return
        routine, span, holder = self.open.pop(frame)
        if not self.open:
            self.watch_unwinding(False)
        self.spans.close(span)
        if routine.label[0] == "load":
            span.update(self.classes_in(routine.label[1], frame.f_globals))
            self.spans.stamp(routine.label)
        elif span is not self.spans.top:
            self.spans.top.update(span)
            if not routine.is_per_object:
                self.spans.save(routine.label, span)
            elif span:
                remember(routine, holder, span)

    def classes_in(self, path: str, names: dict[str, Any]) -> list[Label]:
        """The classes whose making runs no code that looks at their members. Any other is not listed."""
        labels: list[Label] = []
        for name, value in list(names.items()):
            if (type(value) is not type and type(value) is not ABCMeta) or vars(value).get(
                "__module__"
            ) != names.get("__name__"):
                continue
            bases = [base for base in value.__mro__[1:] if base.__module__ not in ("builtins", "typing")]
            if not any("__init_subclass__" in vars(base) for base in bases):
                is_own = all(map(self.is_own_class, value.__mro__[1:-1]))
                labels.append(("own class" if is_own else "mixed class", path, name))
        return labels

    def is_own_class(self, base: type) -> bool:
        """A base from elsewhere may call any member by convention."""
        if base.__module__ in ("builtins", "abc", "typing"):
            return True
        filename = getattr(modules.get(base.__module__), "__file__", None)
        return filename is not None and self.places.of(filename) is not None


def remember(routine: Routine, holder: object, used: set[Label]) -> None:
    key, memories = id(holder), routine.memories
    if key in memories:
        memories[key][0].update(used)
    else:
        # Without a weak reference, a later object at the same address inherits too much, which is safe.
        watch = ref(holder, lambda _: memories.pop(key)) if type(holder).__weakrefoffset__ else None
        memories[key] = (used, watch)


def is_imported(frame: FrameType | None) -> bool:
    """False for a module that is run by its path, and whose names its loader may use as it likes."""
    for _ in range(4):
        frame = frame and frame.f_back
        if frame and frame.f_code.co_name in ("_load_unlocked", "_exec"):
            return True
    return False


def self_in(frame: FrameType) -> object:
    return frame.f_locals.get(frame.f_code.co_varnames[0])
