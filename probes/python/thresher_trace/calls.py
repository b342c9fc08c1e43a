"""Notes each function of the project that is entered: by sys.monitoring, or before 3.12 a trace function."""

from __future__ import annotations

import sys
from _thread import get_ident
from sys import _current_frames, _getframe, getprofile, gettrace, setprofile, settrace

from .brackets import FILLS_TOLD_APART, Brackets
from .places import PROJECT, RUNNER, STANDARD
from .routines import Routine
from .stand_in import replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container
    from types import CodeType, FrameType
    from typing import Any

    from .places import Places
    from .routines import Keepers
    from .spans import Label, Spans

# Switching an event on again costs a few callbacks. A method's first calls are told apart by their objects.
HITS_BEFORE_DISABLING = 2
HITS_TOLD_APART = 12
# The ids that Python has not set aside for debuggers, coverage tools, profilers and optimisers.
FREE_TOOL_IDS = (4, 3)
# They write methods from a class's own fields.
GENERATES_METHODS = ("dataclasses", "collections", "typing", "annotationlib")


def watch(spans: Spans, places: Places, keepers: Keepers) -> Calls:
    return (Monitored if hasattr(sys, "monitoring") else Traced)(spans, places, keepers)


class Calls:
    def __init__(self, spans: Spans, places: Places, keepers: Keepers) -> None:
        self.spans = spans
        self.places = places
        self.keepers = keepers
        self.brackets = Brackets(spans, places)
        # Not by code object: two of those are equal even where their files differ.
        self.routines: dict[tuple[str, int, str], Routine] = {}
        for module in list(sys.modules.values()):
            path = places.of(getattr(module, "__dict__", {}).get("__file__"))
            if path is not None:
                spans.top.add(("all", path, ""))

    def audited(self) -> dict[str, Callable[..., None]]:
        return {"exec": self.on_exec, "code.__new__": self.on_copy, "function.__new__": self.on_function}

    def on_exec(self, code: CodeType) -> None:
        filename = getattr(code, "co_filename", "<")
        is_text = filename.startswith("<") or not filename.endswith(".py")
        path = None if filename.startswith("<") else self.places.of(filename)
        if path is not None and not is_text:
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


class Monitored(Calls):
    def __init__(self, spans: Spans, places: Places, keepers: Keepers) -> None:
        super().__init__(spans, places, keepers)
        self.monitoring = monitoring = sys.monitoring  # type: ignore[attr-defined, unused-ignore]
        self.tool = next(tool for tool in FREE_TOOL_IDS if monitoring.get_tool(tool) is None)
        monitoring.use_tool_id(self.tool, "thresher")
        events, disable = monitoring.events, monitoring.DISABLE
        self.entries = events.PY_START | events.PY_RESUME
        self.exits = events.PY_RETURN | events.PY_YIELD
        self.disabled: dict[int, tuple[CodeType, Routine]] = {}
        self.per_object: set[Routine] = set()
        routines, brackets, disabled = self.routines, self.brackets, self.disabled

        def on_entry(code: CodeType, _offset: int) -> object:
            routine = routines[code.co_filename, code.co_firstlineno, code.co_name]
            spans.top.add(routine.label)
            if routine.has_span:
                if routine.memories or routine.rough_memories or routine.lines is None:
                    brackets.started(routine, _getframe(1))
                if routine.rough_memories or routine.lines is None:
                    return None
            routine.hits += 1
            if routine.hits < (HITS_TOLD_APART if routine.is_per_object else HITS_BEFORE_DISABLING):
                return None
            routine.hits = 0
            if routine.is_per_object:
                brackets.recall_all(routine)
            # No thread can run between this store and the return, so none can miss it in `rearm`.
            disabled[id(code)] = (code, routine)
            return disable

        def on_line(code: CodeType, line: int) -> object:
            routine = routines[code.co_filename, code.co_firstlineno, code.co_name]
            if routine.lines and line in routine.lines:
                if routine.is_guess and routine.fills > FILLS_TOLD_APART and not brackets.open:
                    return None
                brackets.at_line(routine, _getframe(1), line)
            elif line > routine.last_line and brackets.open and _getframe(1) in brackets.open:
                routine.exits.add(line)
                brackets.leave(_getframe(1))
            elif line not in routine.exits:
                # Should the work ever end here, its span only lasts longer.
                return disable
            return None

        def on_exit(_code: CodeType, _offset: int, _value: object) -> None:
            if brackets.open:
                brackets.leave(_getframe(1))

        for event, callback in (
            (events.PY_START, on_entry),
            (events.PY_RESUME, on_entry),
            (events.LINE, on_line),
            (events.PY_RETURN, on_exit),
            (events.PY_YIELD, on_exit),
        ):
            monitoring.register_callback(self.tool, event, callback)
        # This one cannot be had for single functions, so it has a callback only while one is needed.
        monitoring.set_events(self.tool, events.PY_UNWIND)
        brackets.watch_unwinding = lambda is_needed: monitoring.register_callback(
            self.tool, events.PY_UNWIND, on_exit if is_needed else None
        )
        spans.rearm = self.rearm

    def arm(self, code: CodeType, routine: Routine) -> None:
        if routine.is_per_object:
            self.per_object.add(routine)
        lines = self.monitoring.events.LINE if routine.lines else 0
        routine.other_events = lines | (self.exits if routine.has_span else 0)
        self.monitoring.set_local_events(self.tool, code, self.entries | routine.other_events)

    def settle(self) -> None:
        super().settle()
        # The next test's first calls are to be told apart by their objects.
        for routine in self.per_object:
            routine.hits = 0

    def rearm(self, known: Container[Label] = ()) -> None:
        # restart_events() would wake the coverage tool's events too, and have all code instrumented again.
        set_events, tool = self.monitoring.set_local_events, self.tool
        for key, (code, routine) in list(self.disabled.items()):
            if routine.label not in known:
                self.disabled.pop(key, None)
                set_events(tool, code, routine.other_events)
                set_events(tool, code, routine.other_events | self.entries)


class Traced(Calls):
    """Uses the trace function until a coverage tool wants that, and then the slower profile hook."""

    def __init__(self, spans: Spans, places: Places, keepers: Keepers) -> None:
        super().__init__(spans, places, keepers)
        import threading

        self.threading = threading
        routines, brackets = self.routines, self.brackets
        foreign: set[object] = set()

        def enter(frame: FrameType) -> Routine | None:
            code = frame.f_code
            routine = routines.get((code.co_filename, code.co_firstlineno, code.co_name))
            if routine is not None:
                spans.top.add(routine.label)
            elif type(file := frame.f_globals.get("__file__")) is str and places.of(file) is None:
                foreign.add(file)
            return routine

        def on_call(frame: FrameType, _event: str, _value: object) -> Any:  # noqa: ANN401
            # Reading f_code would call the audit hook, for every call in the process.
            if frame.f_globals.get("__file__") in foreign:
                return None
            routine = enter(frame)
            if routine is None or not routine.has_span:
                return None
            brackets.started(routine, frame)
            frame.f_trace_lines = routine.lines is not None

            def inside(frame: FrameType, event: str, _value: object) -> Any:  # noqa: ANN401
                if event == "line":
                    brackets.at_line(routine, frame, frame.f_lineno)
                elif event == "return":
                    brackets.leave(frame)
                return inside

            return inside

        def on_profile(frame: FrameType, event: str, _value: object) -> None:
            if event == "call" and frame.f_globals.get("__file__") not in foreign:
                routine = enter(frame)
                if routine is not None and routine.has_span:
                    brackets.started(routine, frame)
                    # No line is reported here, so all of the function counts as the work.
                    if frame not in brackets.open:
                        brackets.enter(routine, frame)
            elif event == "return" and frame in brackets.open:
                brackets.leave(frame)

        self.on_call, self.on_profile = on_call, on_profile
        self.profiles = gettrace() is not None
        self.install()
        # Code takes a trace function for a debugger, and then lifts its timeouts.
        replace(sys, "gettrace", lambda real: None if real() is on_call else real())

    def install(self) -> None:
        if self.profiles:
            self.threading.setprofile(self.on_profile)
            setprofile(self.on_profile)
        else:
            self.threading.settrace(self.on_call)
            settrace(self.on_call)

    def audited(self) -> dict[str, Callable[..., None]]:
        return {**super().audited(), "sys.settrace": self.on_settrace, "sys.setprofile": self.on_setprofile}

    def on_settrace(self) -> None:
        caller = _getframe(2).f_globals.get("__name__")
        if caller == __name__ or getprofile() is self.on_profile:
            return
        if caller == "threading" and vars(self.threading).get("_trace_hook") is self.on_call:
            return
        if getprofile() is None:
            self.profiles = True
            self.install()
        else:
            self.spans.doubt("another tool took the trace function")

    def on_setprofile(self) -> None:
        if self.profiles and _getframe(2).f_globals.get("__name__") not in (__name__, "threading"):
            self.spans.doubt("another tool took the profile hook")

    def settle(self) -> None:
        super().settle()
        # Python drops a hook that raises, as any does at the recursion limit.
        hook = getprofile() if self.profiles else gettrace()
        if hook is not (self.on_profile if self.profiles else self.on_call):
            self.spans.doubt("tracing was switched off")
            if hook is None:
                self.install()
        elif self.profiles and gettrace() in (None, self.on_call):
            # The other tool has done, as doctest has after each of its tests.
            self.profiles = False
            self.install()
            self.threading.setprofile(None)
            setprofile(None)
