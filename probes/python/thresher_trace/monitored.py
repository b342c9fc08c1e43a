"""Finds out what is entered through sys.monitoring, from Python 3.12 on."""

from __future__ import annotations

import sys
from sys import _getframe

from .calls import Calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from types import CodeType

    from .places import Places
    from .routines import Keepers, Routine
    from .spans import Label, Spans

# Switching an event on again costs a few callbacks. A method's first calls are told apart by their objects.
HITS_BEFORE_DISABLING = 2
HITS_TOLD_APART = 12
# The ids that Python has not set aside for debuggers, coverage tools, profilers and optimisers.
FREE_TOOL_IDS = (4, 3)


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
