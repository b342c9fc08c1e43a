"""Says where a path lies, and on whose behalf some code is running."""

from __future__ import annotations

import os
import sys
from os import fspath, getcwd, readlink, sep
from os.path import abspath, dirname

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

PROJECT = "<project>"
STANDARD = "<standard>"
RUNNER = "<runner>"

STANDARD_FOLDER = dirname(os.__file__) + sep
RUNNER_PACKAGES = {"_pytest", "pytest", "pluggy", "xdist", "execnet", "pytest_cov", "coverage"}
# These parts of pytest do what a test asks of them.
SERVES_TESTS = (
    "outcomes.py",
    "monkeypatch.py",
    "pytester.py",
    "legacypath.py",
    f"_py{sep}path.py",
    f"_py{sep}error.py",
)
MOST_LINKS = 40
ENCODING = sys.getfilesystemencoding()
MODULE = type(sys)
names_of_module = vars(MODULE)["__dict__"].__get__


def absolute(given: object, folder: str | None = None) -> str:
    path = fspath(given)  # type: ignore[call-overload]
    text: str = path if isinstance(path, str) else path.decode(ENCODING, "surrogateescape")
    if sep != "/":
        return abspath(os.path.join(folder or "", text))
    return text if text.startswith("/") else f"{getcwd() if folder is None else folder}/{text}"


def file_of(module: object) -> object:
    """Asks the module nothing. A lazy one would wake, as it may even for its `__dict__`."""
    try:
        is_real = issubclass(type(module), MODULE)
        names = names_of_module(module) if is_real else object.__getattribute__(module, "__dict__")
        return names.get("__file__")
    except AttributeError:
        return None


class Places:
    def __init__(self, root: str, scratch: str) -> None:
        self.root = root.rstrip(sep) + sep
        self.real_folders: dict[str, str] = {}
        self.scratch = scratch + sep
        prefix = self.real(absolute(sys.prefix)) + sep
        installed = [
            self.real(absolute(entry)) + sep for entry in sys.path if entry.endswith("site-packages")
        ]
        self.outside = (self.scratch, *installed, *(() if self.root.startswith(prefix) else (prefix,)))
        self.owners: dict[str, str] = {}

    def of(self, given: object) -> str | None:
        """The path from the repository's root, for one that belongs to the project."""
        try:
            path = absolute(given)
        except (TypeError, OSError):
            return None
        folder, _, name = path.rpartition(sep)
        real = (self.real(path) if name in ("", ".", "..") else self.real(folder) + sep + name) + sep
        if not real.startswith(self.root) or real.startswith(self.outside):
            return None
        return real[len(self.root) : -1].replace(sep, "/")

    def real(self, folder: str, links: int = 0) -> str:
        """As os.path.realpath, which calls functions that a test may have replaced. The top is ''."""
        known = self.real_folders.get(folder)
        if known is not None:
            return known
        parent, found, name = folder.rpartition(sep)
        if not found:
            return folder
        above = self.real(parent, links)
        if name == "..":
            real = above.rpartition(sep)[0]
        else:
            real = above if name in ("", ".") else above + sep + name
        try:
            if links < MOST_LINKS and real:
                real = self.real(absolute(readlink(real), above), links + 1)
        except FileNotFoundError:
            # It may yet be made, as a link.
            return real
        except (OSError, ValueError):
            pass
        self.real_folders[folder] = real
        return real

    def owner_of(self, filename: str) -> str:
        """One of the three constants, or the import name of an installed package."""
        owner = self.owners.get(filename)
        if owner is None:
            owner = self.owners[filename] = self.find_owner(filename)
        return owner

    def find_owner(self, filename: str) -> str:
        for marker in ("site-packages" + sep, "dist-packages" + sep):
            if marker in filename:
                package = filename.rpartition(marker)[2].partition(sep)[0].partition(".")[0]
                if package not in RUNNER_PACKAGES:
                    return package
                return PROJECT if filename.endswith(SERVES_TESTS) else RUNNER
        if filename.startswith(self.scratch):
            return RUNNER if filename.endswith("thresher_probe.py") else STANDARD
        return STANDARD if filename.startswith(("<frozen", STANDARD_FOLDER)) else PROJECT

    def caller(self, frame: FrameType | None, passing: tuple[str, ...] = ()) -> str:
        """The owner of the nearest code that is neither the standard library's nor ours.

        The runner counts as the caller where the way leads through one of the modules in `passing`.
        """
        while frame is not None:
            # Reading f_code would call the audit hook.
            names = frame.f_globals
            name, file = names.get("__name__"), names.get("__file__")
            is_frozen = file is None and type(name) is str and name.startswith(("_frozen", "zipimport"))
            owner_without_file = STANDARD if is_frozen else PROJECT
            owner = self.owner_of(file) if type(file) is str else owner_without_file
            if owner != STANDARD:
                return owner
            if passing and type(name) is str and name.startswith(passing):
                return RUNNER
            frame = frame.f_back
        return STANDARD
