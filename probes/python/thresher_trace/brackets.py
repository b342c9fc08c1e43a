"""The spans that the project's own code opens: a module's load, and the filling of a cache."""

from __future__ import annotations

from _weakref import ref
from abc import ABCMeta
from sys import modules

from .places import RUNNER, STANDARD, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from .places import Places
    from .routines import Routine
    from .spans import Label, Spans

# A span costs the switching on of every busy function, so a test gets only so many for each lazy method.
# An object that is filled after those remembers all of the span around it.
FILLS_TOLD_APART = 8
MAKES_CLASSES = frozenset(["__new__", "__init__", "__prepare__", "mro"])


class Brackets:
    def __init__(self, spans: Spans, places: Places) -> None:
        self.spans = spans
        self.places = places
        self.open: dict[FrameType, tuple[Routine, set[Label], object]] = {}
        self.filling: set[Routine] = set()
        self.watch_unwinding: Callable[[bool], object] = lambda _: None

    def started(self, routine: Routine, frame: FrameType) -> None:
        if routine.memories or routine.rough_memories:
            key, top = id(self_in(frame)), self.spans.top
            if key in routine.memories:
                top.update(routine.memories[key][0])
            for span in list(routine.rough_memories.get(key, ({}, None))[0].values()):
                if span is not top:
                    top.update(span)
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
        holder = self_in(frame) if routine.is_per_object else None
        if routine.is_per_object and not type(holder).__weakrefoffset__:
            # Its end cannot be watched, so all objects of its kind share one memory.
            routine.is_per_object = False
        if routine.label[0] == "load":
            self.note_start(routine.label[1], frame)
            span = self.spans.of(routine.label)
            if self.is_hooked(frame):
                span.add(("annotations", routine.label[1], ""))
        elif self.is_told_apart(routine, holder):
            span = set()
        else:
            return
        if not self.open:
            self.watch_unwinding(True)
        self.open[frame] = (routine, self.spans.open(span, routine.label), holder)

    def note_start(self, path: str, frame: FrameType) -> None:
        if frame.f_globals.get("__name__") == "__main__":
            self.spans.top.add(("line", path, 0))
        elif not is_imported(frame) and self.places.caller(frame.f_back) != RUNNER:
            self.spans.top.add(("module", path, ""))

    def is_hooked(self, frame: FrameType) -> bool:
        """An import hook, such as typeguard's or beartype's, may turn annotations into checks."""
        file = file_of(modules.get(type(frame.f_globals.get("__loader__")).__module__))
        return type(file) is str and self.places.owner_of(file) not in (STANDARD, RUNNER)

    def is_told_apart(self, routine: Routine, holder: object) -> bool:
        if not routine.is_per_object:
            return True
        self.filling.add(routine)
        routine.fills += 1
        if routine.fills <= FILLS_TOLD_APART:
            return True
        key, memories, top = id(holder), routine.rough_memories, self.spans.top
        if key not in memories:
            memories[key] = ({}, ref(holder, lambda _: memories.pop(key)))
        memories[key][0][id(top)] = top
        return False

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

    def settle(self) -> None:
        for frame in reversed(list(self.open)):
            self.leave(frame, is_final=True)
        while self.filling:
            self.filling.pop().fills = 0

    def classes_in(self, path: str, names: dict[str, Any]) -> list[Label]:
        """The classes whose making runs no code that looks at their members. Any other is not listed."""
        labels: list[Label] = []
        module = names.get("__name__")
        for name, value in list(names.items()):
            if not self.is_plain_metaclass(type(value)) or vars(value).get("__module__") != module:
                continue
            # An edit to a metaclass may change how classes are made.
            if type in value.__mro__:
                continue
            bases = [base for base in value.__mro__[1:] if base.__module__ not in ("builtins", "typing")]
            if not any("__init_subclass__" in vars(base) for base in bases):
                is_own = all(map(self.is_own_class, value.__mro__[1:-1]))
                labels.append(("own class" if is_own else "mixed class", path, name))
        return labels

    def is_plain_metaclass(self, kind: type) -> bool:
        """One of the project's own may well do nothing as a class is made."""
        if kind is type or kind is ABCMeta:
            return True
        return type in kind.__mro__ and all(
            base in (type, ABCMeta) or (self.is_own_class(base) and MAKES_CLASSES.isdisjoint(vars(base)))
            for base in kind.__mro__[:-1]
        )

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
        memories[key] = (used, ref(holder, lambda _: memories.pop(key)))


def is_imported(frame: FrameType | None) -> bool:
    """False for a module that is run by its path, and whose names its loader may use as it likes."""
    for _ in range(4):
        frame = frame and frame.f_back
        if frame and frame.f_code.co_name in ("_load_unlocked", "_exec"):
            return True
    return False


def self_in(frame: FrameType) -> object:
    return frame.f_locals.get(frame.f_code.co_varnames[0])
