"""What is known of each code object of the project."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .spans import Label

    # `files` has the `functions` of Keepers in src/model/trace.ts by path, and `wrapped` all their `wraps`.
    Keepers = dict[str, Any]


class Routine:
    """For a module, or a function that saves its results, `has_span` is set and the rest applies."""

    def __init__(self, path: str, code: CodeType, keepers: Keepers) -> None:
        name, line = code.co_name, code.co_firstlineno
        # A lambda or a comprehension is a part of whatever lies around its line.
        self.label: Label = ("line", path, -line if name.startswith("<") else line)
        self.hits = 0
        # What sys.monitoring reports of it besides its being entered.
        self.other_events = 0
        keeping = keepers["files"].get(path, {}).get(str(line), {} if name in keepers["wrapped"] else None)
        if name == "<module>":
            self.label, keeping = ("load", path, ""), {}
        elif name.startswith("<"):
            keeping = None
        self.has_span = keeping is not None
        keeping = keeping or {}
        self.lines: frozenset[int] | None = frozenset(keeping["lines"]) if "lines" in keeping else None
        self.last_line = max(self.lines or [0])
        self.is_per_object = "isPerObject" in keeping and code.co_argcount > 0
        self.lingers = "lingers" in keeping
        if self.has_span:
            # The lines at which the work has been seen to end.
            self.exits: set[int] = set()
            # How often it has done its work in this test.
            self.fills = 0
            # By the id of each live object, what went into the results that it holds, and a watch on its end.
            self.memories: dict[int, tuple[set[Label], object]] = {}
            # The same for results saved too often to tell apart: all of each span that they were made in.
            self.rough_memories: dict[int, tuple[dict[int, set[Label]], object]] = {}
