"""Notes each function of the project that is entered. A subclass says how that is found out."""

from __future__ import annotations

import sys
from _thread import get_ident
from sys import _current_frames, _getframe

from .brackets import Brackets
from .places import PROJECT, RUNNER, STANDARD, file_of
from .routines import Routine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

    from .places import Places
    from .routines import Keepers
    from .spans import Spans

# They write methods from a class's own fields.
GENERATES_METHODS = ("dataclasses", "collections", "typing", "annotationlib")


class Calls:
    def __init__(self, spans: Spans, places: Places, keepers: Keepers) -> None:
        self.spans = spans
        self.places = places
        self.keepers = keepers
        self.brackets = Brackets(spans, places)
        # Not by code object: two of those are equal even where their files differ.
        self.routines: dict[tuple[str, int, str], Routine] = {}
        for module in list(sys.modules.values()):
            path = places.of(file_of(module))
            if path is not None:
                spans.top.add(("all", path, ""))

    def audited(self) -> dict[str, Callable[..., None]]:
        return {"exec": self.on_exec, "code.__new__": self.on_copy, "function.__new__": self.on_function}

    def on_exec(self, code: CodeType) -> None:
        filename = getattr(code, "co_filename", "<")
        is_text = filename.startswith("<") or not filename.endswith(".py")
        path = None if filename.startswith("<") else self.places.of(filename)
        if path is not None and not is_text:
            self.tighten()
            self.learn(path, code)
        elif is_text and hasattr(code, "co_names") and not filename.startswith("<frozen"):
            self.note_words(code, _getframe())

    def learn(self, path: str, code: CodeType) -> None:
        # Annotations are told by the text of their function, and are no part of its body.
        if code.co_name != "__annotate__" and not code.co_name.startswith("<generic"):
            key = (code.co_filename, code.co_firstlineno, code.co_name)
            if key not in self.routines:
                self.routines[key] = Routine(path, code, self.keepers)
            self.arm(code, self.routines[key])
        for inner in code.co_consts:
            if type(inner) is type(code):
                self.learn(path, inner)

    def note_words(self, code: CodeType, caller: FrameType) -> None:
        """Code that is in no source file, such as a doctest or a compiled template, depends on its names."""
        owner = self.places.caller(caller, GENERATES_METHODS)
        if owner in (RUNNER, "attr") and not code.co_filename.startswith("<doctest"):
            return
        # A package may keep what it has compiled, and run it for a later test.
        is_kept = owner not in (PROJECT, STANDARD, RUNNER)
        span = self.spans.of(("package", "", owner)) if is_kept else self.spans.top
        pending = [code]
        for current in pending:
            pending.extend(inner for inner in current.co_consts if type(inner) is type(code))
            spelled = [text for text in current.co_consts if type(text) is str and text.isidentifier()]
            span.update([("word", "", word) for word in (*current.co_names, *spelled)])
        if is_kept:
            self.spans.top.add(("package", "", owner))

    def on_copy(self, _bytecode: bytes, filename: str, *_rest: object) -> None:
        path = None if filename.startswith("<") else self.places.of(filename)
        if path is not None and self.places.caller(_getframe()) != RUNNER:
            self.spans.top.add(("all", path, ""))

    def on_function(self, code: CodeType) -> None:
        """A function made from code that was never executed as a module, as an unpickled one is."""
        path = None if code.co_filename.startswith("<") else self.places.of(code.co_filename)
        if path is not None:
            self.learn(path, code)

    def arm(self, code: CodeType, routine: Routine) -> None:
        pass

    def relax(self) -> None:
        """Until `tighten`, little but the runner's own code will run."""

    def tighten(self) -> None:
        pass

    def settle(self) -> None:
        """Called as a test ends. A thread may have been inside its function since before the test began."""
        for thread, top in _current_frames().items():
            frame = None if thread == get_ident() else top
            while frame is not None:
                code = frame.f_code
                routine = self.routines.get((code.co_filename, code.co_firstlineno, code.co_name))
                if routine is not None:
                    self.spans.top.add(routine.label)
                frame = frame.f_back
        self.brackets.settle()
