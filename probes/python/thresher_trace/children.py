"""Has each Python that is started trace itself, and notes every other program and every connection."""

from __future__ import annotations

import os
import sys
from io import FileIO
from os import access, fsdecode, fsencode, getpid, kill
from sys import _getframe

from .places import absolute
from .stand_in import replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from .spans import Label, Spans

FOLDER = os.path.dirname(os.path.dirname(__file__))
VARIABLE = "THRESHER_TRACE"
SHORT_SCRIPT_BYTES = 400


def claim_environment() -> str | None:
    """Takes out what the parent put in, and returns the token that it gave this child."""
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry != FOLDER]
    if entries:
        os.environ["PYTHONPATH"] = os.pathsep.join(entries)
    else:
        os.environ.pop("PYTHONPATH", None)
    return os.environ.pop(VARIABLE, None)


class Children:
    def __init__(self, spans: Spans) -> None:
        self.spans = spans
        self.count = 0
        self.running: dict[int, Label] = {}
        if os.name == "posix":
            replace(__import__("_posixsubprocess"), "fork_exec", self.fork_exec)
            replace(sys.modules.get("subprocess"), "_fork_exec", self.fork_exec)
            for name in ("posix_spawn", "posix_spawnp"):
                replace(os, name, self.posix_spawn)
            for name in ("fork", "forkpty"):
                replace(os, name, self.fork)

    def audited(self) -> dict[str, Callable[..., None]]:
        return {
            "os.system": lambda command: self.note_untraced(["sh", "-c", command]),
            "os.exec": lambda _path, words, _environment: self.note_untraced(words),
            "os.spawn": lambda _mode, _path, words, _environment: self.note_untraced(words),
            "os.startfile": lambda path, _operation: self.note_untraced([path]),
            "_winapi.CreateProcess": lambda _program, line, _folder: self.note_untraced([line]),
            "socket.connect": self.note_connection,
            "socket.sendto": self.note_connection,
            "socket.getaddrinfo": self.note_connection,
        }

    def note_connection(self, *_details: object) -> None:
        self.spans.top.add(("network", "", ""))

    def note_untraced(self, words: Iterable[Any]) -> None:
        if not is_for_xdist():
            self.note(self.new_token(), 0, None, words)

    def new_token(self) -> str:
        self.count += 1
        return f"{getpid()}.{self.count}"

    def note(self, token: str, pid: int, folder: Any, words: Iterable[Any]) -> None:  # noqa: ANN401
        try:
            self.spans.report("started", token, absolute(folder or "."), [fsdecode(word) for word in words])
        except Exception as error:
            self.spans.doubt(error)
        self.spans.top.add(("child", "", token))
        if pid:
            self.running[pid] = ("child", "", token)

    def fork_exec(self, original: Callable[..., int], /, *arguments: Any) -> int:  # noqa: ANN401
        if is_for_xdist():
            return original(*arguments)
        words, programs, _, _, folder, given, *rest = arguments
        token = self.new_token()
        start = script_start(programs, folder)
        if is_python(words, start):
            inherited = os.environb if given is None else dict(pair.split(b"=", 1) for pair in given)
            given = [name + b"=" + value for name, value in with_tracing(inherited, token).items()]
        pid = original(*arguments[:5], given, *rest)
        self.note(token, pid, folder, spelled_out(words, start))
        return pid

    def posix_spawn(
        self,
        original: Callable[..., int],
        path: object,
        words: Iterable[Any],
        given: Mapping[Any, Any] | None,
        /,
        **options: object,
    ) -> int:
        if is_for_xdist():
            return original(path, words, given, **options)
        token = self.new_token()
        start = script_start([path], None)
        if is_python(words, start):
            given = with_tracing(os.environb if given is None else given, token)
        pid = original(path, words, given, **options)
        self.note(token, pid, None, spelled_out(words, start))
        return pid

    def fork(self, original: Callable[[], Any]) -> object:
        token = self.new_token()
        result = original()
        pid = result[0] if isinstance(result, tuple) else result
        if pid == 0:
            self.running.clear()
            self.spans.become_child(token)
        else:
            self.note(token, pid, None, [sys.executable])
        return result

    def still_running(self) -> list[Label]:
        """A child that outlives the test which started it may serve any later test."""
        for pid in list(self.running):
            try:
                kill(pid, 0)
            except OSError:
                del self.running[pid]
        return list(self.running.values())


def is_python(command: Iterable[Any], start: str) -> bool:
    """Only Python is told to trace. What a shell does around it goes unseen, so that must be nothing."""
    try:
        first, *rest = map(fsdecode, command)
        if first.endswith("sh") and rest[:1] == ["-c"]:
            is_simple = not any(sign in rest[1] for sign in ";&|<`*?$\n")
            return is_simple and names_python(rest[1].split()[0].strip("'\""))
    except (TypeError, ValueError, IndexError):
        return False
    return names_python(first) or "python" in start.partition("\n")[0]


def script_start(programs: Iterable[Any], folder: object) -> str:
    """The start of the first of these that can be run, if that is a script."""
    try:
        for program in programs:
            path = absolute(program, absolute(folder or "."))
            if access(path, os.X_OK):
                with FileIO(path) as script:
                    start = script.read(SHORT_SCRIPT_BYTES).decode("latin1")
                return start if start.startswith("#!") else ""
    except (TypeError, ValueError, OSError):
        pass
    return ""


def spelled_out(command: Iterable[Any], start: str) -> Iterable[Any]:
    """A short shell script, such as a test's stand-in for a pager, is judged by what it says."""
    interpreter, _, body = start.partition("\n")
    is_short = len(start) < SHORT_SCRIPT_BYTES and interpreter.endswith(("/sh", "/bash", " sh", " bash"))
    return ["sh", "-c", body] if is_short else command


def names_python(program: str) -> bool:
    return program.rpartition("/")[2].startswith(("python", "pypy"))


def with_tracing(given: Mapping[Any, Any], token: str) -> dict[bytes, bytes]:
    variables = {fsencode(name): fsencode(value) for name, value in given.items()}
    path = variables.get(b"PYTHONPATH")
    variables[b"PYTHONPATH"] = fsencode(FOLDER) + (b"" if path is None else fsencode(os.pathsep) + path)
    variables[fsencode(VARIABLE)] = fsencode(token)
    return variables


def is_for_xdist() -> bool:
    """Its workers load the plugin, and trace themselves."""
    frame: Any = _getframe(1)
    while frame is not None and not str(frame.f_globals.get("__name__")).startswith("xdist.workermanage"):
        frame = frame.f_back
    return frame is not None
