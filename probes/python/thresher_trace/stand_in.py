"""Wraps a built-in function so that code which inspects or pickles it sees no difference."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def replace(module: object, name: str, call: Callable[..., Any]) -> None:
    """Has `call(original, ...)` serve for a built-in function, where the module has one of this name."""
    original: Any = getattr(module, name, None)
    if original is None:
        return

    # A plain function would turn into a method where a class holds it.
    class StandIn:
        __name__ = __qualname__ = name
        __wrapped__ = staticmethod(original)

        def __call__(self, /, *arguments: object, **options: object) -> object:
            return call(original, *arguments, **options)

        def __reduce__(self) -> str:
            return name

        def __repr__(self) -> str:
            return repr(original)

    StandIn.__module__ = getattr(module, "__name__", __name__)
    stand_in = StandIn()
    stand_in.__qualname__ = name
    setattr(module, name, stand_in)
    # shutil asks these sets what the platform can do.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in able:
            able.add(stand_in)
