"""Finds out what is entered through a trace function, before Python 3.12."""

from __future__ import annotations

import sys
from sys import _getframe, getprofile, gettrace, setprofile, settrace

from .calls import Calls
from .stand_in import replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from .places import Places
    from .routines import Keepers, Routine
    from .spans import Spans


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
        self.profiler: Any = None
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

    def relax(self) -> None:
        """A profiler written in C costs far less for each call, but can open no span."""
        if (
            self.threading.current_thread() is self.threading.main_thread()
            and not self.profiles
            and not self.brackets.open
            and gettrace() is self.on_call
            and getprofile() is None
        ):
            settrace(None)
            self.profiler = __import__("_lsprof").Profiler(subcalls=False, builtins=False)
            self.profiler.enable()

    def tighten(self) -> None:
        if self.profiler is None or self.threading.current_thread() is not self.threading.main_thread():
            return
        profiler, self.profiler = self.profiler, None
        profiler.disable()
        codes = [entry.code for entry in profiler.getstats()]
        found = [self.routines.get((code.co_filename, code.co_firstlineno, code.co_name)) for code in codes]
        entered = [routine for routine in found if routine is not None]
        self.spans.top.update([routine.label for routine in entered])
        # Any of it may have gone into a saved result, or have come from one.
        for routine in entered:
            if routine.has_span:
                self.brackets.recall_all(routine)
                for spans, _ in list(routine.rough_memories.values()):
                    self.spans.top.update(*spans.values())
                self.spans.save(routine.label, set(self.spans.top))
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
