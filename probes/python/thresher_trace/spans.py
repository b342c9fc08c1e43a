"""A span is a stretch of work, such as a test or the load of a module, with all that it used."""

from __future__ import annotations

import os
from _json import encode_basestring_ascii as quote
from _thread import RLock
from os import close, getpid, write
from os import open as open_descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    # A kind, a path from the repository's root, and a detail.
    Label = tuple[str, str, "str | int"]

LOGS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "logs", "")
FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
STARTUP: Label = ("startup", "", "")


def encode(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    return quote(value) if isinstance(value, str) else str(value)


class Log:
    def __init__(self, name: str) -> None:
        self.path = f"{LOGS}{name}-{getpid()}.jsonl"
        self.numbers: dict[Label, str] = {}
        self.lines: list[str] = []
        self.is_broken = False
        self.lock = RLock()

    def add(self, *fields: object) -> None:
        self.lines.append(encode(fields) + "\n")

    def link(self, kind: str, user: Label, used: Iterable[Label], *rest: int) -> None:
        # Threads must not get the numbers out of order.
        with self.lock:
            numbers = self.numbers
            listed = ",".join([numbers.get(label) or self.define(label) for label in list(used)])
            fields = [quote(kind), numbers.get(user) or self.define(user), f"[{listed}]", *map(str, rest)]
            self.lines.append(f"[{','.join(fields)}]\n")

    def define(self, label: Label) -> str:
        number = self.numbers[label] = str(len(self.numbers))
        self.add("input", *label)
        return number

    def flush(self) -> None:
        # No descriptor stays open: a test may close them all, or count them.
        data, self.lines = "".join(self.lines).encode(), []
        try:
            descriptor = open_descriptor(self.path, FLAGS, 0o600)
            try:
                self.is_broken |= write(descriptor, data) < len(data)
            finally:
                close(descriptor)
        except OSError:
            self.is_broken = True


class Spans:
    """The spans that are open, on whichever thread. What happens is credited to the innermost."""

    # Called when all that has been used must be seen anew, but for what it is given.
    rearm: Callable[..., None] = staticmethod(lambda known=(): None)

    def __init__(self, log: Log) -> None:
        self.log = log
        # The spans that may be opened again, or added to later.
        self.lasting: dict[Label, set[Label]] = {STARTUP: set()}
        self.top = self.lasting[STARTUP]
        self.stack = [self.top]
        # What has gone into the results that each function saves, and how often that has grown.
        self.saved: dict[Label, set[Label]] = {}
        self.clock = 0
        self.written: set[str] = set()
        self.closed_at: dict[Label, int] = {}

    def of(self, label: Label) -> set[Label]:
        return self.lasting.setdefault(label, set())

    def open(self, span: set[Label], keeper: Label | None = None) -> set[Label]:
        """What is known to go into a keeper's results need not be seen there again."""
        self.stack.append(span)
        self.top = span
        self.rearm(self.saved.get(keeper, ()) if keeper else ())
        return span

    def close(self, span: set[Label]) -> None:
        """Threads may close theirs in any order."""
        for at in range(len(self.stack) - 1, 0, -1):
            if self.stack[at] is span:
                del self.stack[at]
                break
        self.top = self.stack[-1]

    def stamp(self, label: Label) -> None:
        """The span cannot have got any result that is saved after this."""
        self.closed_at[label] = self.clock

    def save(self, keeper: Label, used: set[Label]) -> None:
        known = self.saved.get(keeper)
        if known is None or not used <= known:
            with self.log.lock:
                self.log.link("saved", keeper, used - (known or set()))
                self.saved.setdefault(keeper, set()).update(used)
                self.clock += 1

    def close_from(self, span: set[Label]) -> None:
        """For a span that is no part of the one around it. Those still open inside it end too."""
        while len(self.stack) > 1 and (inner := self.stack.pop()) is not span:
            span |= inner
        self.top = self.stack[-1]
        self.written.clear()
        self.rearm()

    def doubt(self, cause: object) -> None:
        reason = cause if isinstance(cause, str) else f"the probe failed with {type(cause).__name__}"
        self.top.add(("unseen", "", reason))

    def report(self, *fields: object) -> None:
        self.log.add(*fields)

    def finish(self) -> None:
        for label, used in list(self.lasting.items()):
            self.log.link("uses", label, used, self.closed_at.get(label, self.clock))
        # It was loaded before we began, or from bytecode that names another folder.
        for label in list(self.log.numbers):
            if label[0] == "load" and label not in self.lasting:
                self.log.link("uses", label, [("all", label[1], "")], self.clock)
        if not self.log.is_broken:
            self.log.add("finished")
        self.log.flush()

    def become_child(self, token: str) -> None:
        """In a fork, whose hooks all hold this object."""
        self.__class__ = ChildSpans
        assert isinstance(self, ChildSpans)
        ChildSpans.__init__(self, token)
        self.announce()
        self.rearm()


class WrittenThrough(set["Label"]):
    """A child may be killed at any time, so it writes each thing down before it goes on."""

    def __init__(self, log: Log, label: Label) -> None:
        self.log = log
        self.label = label

    def add(self, label: Label) -> None:
        if label not in self:
            super().add(label)
            # Given whole in one line, so that threads cannot get the numbers out of order.
            self.log.add("used", self.label, label)
            self.log.flush()

    def update(self, *groups: Iterable[Label]) -> None:
        for group in groups:
            for label in list(group):
                self.add(label)


class ChildSpans(Spans):
    """All that a child process does is one span."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.log = Log(token)
        self.lasting = {}
        # The hooks of a fork hold the set that it inherited.
        self.written = getattr(self, "written", set())
        self.top = WrittenThrough(self.log, ("child", "", token))
        self.stack = [self.top]

    def announce(self) -> None:
        self.report("child", self.token)
        self.report("finished")

    def of(self, label: Label) -> set[Label]:
        return self.top

    def open(self, span: set[Label], keeper: Label | None = None) -> set[Label]:
        return self.top

    def stamp(self, label: Label) -> None:
        pass

    def report(self, *fields: object) -> None:
        self.log.add(*fields)
        self.log.flush()

    def finish(self) -> None:
        pass
