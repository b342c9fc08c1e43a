"""The project's code objects, and the spans that some open: a module's load, and the filling of a cache."""

from __future__ import annotations

from _weakref import ref
from abc import ABCMeta
from sys import modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Optional

    from .places import Places
    from .spans import Label, Spans

    # By path and first line: the lines that do the work, if not all, and whether it is saved per object.
    Keepers = dict[str, dict[str, tuple[Optional[list[int]], bool]]]


class Routine:
    __slots__ = ("hits", "is_per_object", "label", "lines", "span")

    def __init__(self, path: str, code: CodeType, keepers: Keepers) -> None:
        name, line = code.co_name, code.co_firstlineno
        self.hits = 0
        self.lines: frozenset[int] | None = None
        self.is_per_object = False
        # Set where entering it may open a span.
        self.span: Label | None = None
        if name == "<module>":
            self.label: Label = ("load", path, "")
            self.span = self.label
        elif name.startswith("<"):
            # A lambda or a comprehension is a part of whatever lies around its line.
            self.label = ("line", path, -line)
        else:
            self.label = ("line", path, line)
            keeping = keepers.get(path, {}).get(str(line))
            if keeping:
                self.lines = frozenset(keeping[0]) if keeping[0] else None
                self.is_per_object = keeping[1] and code.co_argcount > 0
                self.span = ("kept", path, line)


class Brackets:
    def __init__(self, spans: Spans, places: Places) -> None:
        self.spans = spans
        self.places = places
        self.open: dict[FrameType, tuple[Routine, set[Label], object]] = {}
        # What went into the results that each live object holds, by its id.
        self.memories: dict[int, dict[Routine, set[Label]]] = {}
        self.watches: dict[int, object] = {}

    def started(self, routine: Routine, frame: FrameType) -> None:
        if routine.is_per_object:
            memory = self.memories.get(id(self_in(frame)))
            if memory and routine in memory:
                self.spans.top.update(memory[routine])
        elif routine.span:
            self.spans.top.add(routine.span)
        if routine.lines is None:
            self.enter(routine, frame)

    def at_line(self, routine: Routine, frame: FrameType, line: int) -> None:
        if routine.lines is None:
            return
        if line not in routine.lines:
            self.leave(frame)
        elif frame not in self.open:
            self.enter(routine, frame)

    def enter(self, routine: Routine, frame: FrameType) -> None:
        assert routine.span
        if routine.label[0] == "load" and frame.f_globals.get("__name__") == "__main__":
            self.spans.top.add(("line", routine.label[1], 0))
        span = set() if routine.is_per_object else self.spans.of(routine.span)
        self.open[frame] = (routine, self.spans.open(span), self_in(frame) if routine.is_per_object else None)

    def leave(self, frame: FrameType) -> None:
        opened = self.open.pop(frame, None)
        if opened is None:
            return
        routine, span, holder = opened
        if routine.label[0] == "load":
            span.update(self.classes_in(routine.label[1], frame.f_globals))
        self.spans.close(span)
        if routine.is_per_object and span and span is not self.spans.top:
            self.spans.top.update(span)
            self.remember(holder).setdefault(routine, set()).update(span)

    def remember(self, holder: object) -> dict[Routine, set[Label]]:
        key = id(holder)
        if key not in self.memories:
            self.memories[key] = {}
            # Without a weak reference, a later object at the same address inherits too much, which is safe.
            if type(holder).__weakrefoffset__:
                self.watches[key] = ref(holder, lambda _: (self.memories.pop(key), self.watches.pop(key)))
        return self.memories[key]

    def classes_in(self, path: str, names: dict[str, Any]) -> list[Label]:
        """The classes whose making runs no code that looks at their members. Any other is not listed."""
        labels: list[Label] = []
        for name, value in list(names.items()):
            if type(value) not in (type, ABCMeta) or vars(value).get("__module__") != names.get("__name__"):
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


def self_in(frame: FrameType) -> object:
    return frame.f_locals.get(frame.f_code.co_varnames[0])
