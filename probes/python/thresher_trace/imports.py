"""Notes each import, of a module that is already loaded too, and each module that was looked for in vain."""

from __future__ import annotations

import builtins
import sys
from sys import _getframe, modules

from .places import PROJECT, RUNNER, STANDARD, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType
    from typing import Any

    from .places import Places
    from .spans import Label, Spans

# `warnings` passes over frames with both these words in their file's name, to blame the importer.
HOOK_FILENAME = "<frozen thresher, for importlib._bootstrap>"
BINARY = (".so", ".pyd")
# Packages whose compiled parts open no file by its path.
SEALED = frozenset(
    """_cffi_backend _yaml aiohttp black charset_normalizer coverage frozenlist greenlet httptools markupsafe
    msgpack multidict mypy orjson propcache pydantic_core regex rpds simplejson sqlalchemy tomli ujson
    websockets wrapt yaml yarl""".split()  # noqa: SIM905
)


def watch(spans: Spans, places: Places) -> None:
    bootstrap: Any = modules["_frozen_importlib"]
    real_import, real_gcd_import, real_find_spec = (
        builtins.__import__,
        bootstrap._gcd_import,
        bootstrap._find_spec,
    )
    labels_by_file: dict[str, Label | None] = {}
    standard: set[str] = set(sys.builtin_module_names)
    opcode = import_opcode()

    def label_of(name: str) -> Label | None:
        file = file_of(modules.get(name))
        if type(file) is not str:
            return None
        if file in labels_by_file:
            return labels_by_file[file]
        owner, path = places.owner_of(file), places.of(file)
        if path is not None:
            label: Label | None = ("load" if path.endswith(".py") else "read", path, "")
        elif owner in (STANDARD, RUNNER):
            label = None
            if owner == STANDARD:
                standard.add(name)
        else:
            label = ("package", "", name.partition(".")[0])
        if label and file.endswith(BINARY) and label[2] not in SEALED:
            spans.of(label).add(("native", "", label[2] or label[1]))
        labels_by_file[file] = label
        return label

    def note(name: str, members: Sequence[str], frame: FrameType | None, is_statement: bool) -> None:
        owner = places.caller(frame)
        if owner == RUNNER:
            return
        parts = name.split(".")
        names = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        names += [f"{name}.{member}" for member in members if f"{name}.{member}" in modules]
        labels = [label for label in map(label_of, names) if label]
        spans.top.update(labels)
        if owner not in (PROJECT, STANDARD):
            spans.of(("package", "", owner)).update([label for label in labels if label[0] == "package"])
        # Whoever gets a module in any other way than the project's own statements may use all of it.
        if owner != PROJECT or not is_statement:
            held = [label_of(inner) for inner in names[len(parts) - 1 :]]
            spans.top.update([("module", label[1], "") for label in held if label and label[0] == "load"])

    def absolute(name: str, package: object, level: int) -> str:
        if level == 0:
            return name
        base = str(package).rsplit(".", level - 1)[0]
        return f"{base}.{name}" if name else base

    def traced_import(
        name: str,
        globals: Any = None,  # noqa: ANN401
        locals: Any = None,  # noqa: ANN401
        fromlist: Any = (),  # noqa: ANN401
        level: int = 0,
    ) -> object:
        module = real_import(name, globals, locals, fromlist, level)
        if level or name not in standard:
            try:
                # There is no caller where Python itself imports, as it does for `-m`.
                frame = _getframe().f_back
                package = getattr(module, "__name__", "") if level and fromlist else None
                full = package or absolute(name, globals and globals.get("__package__"), level)
                members = fromlist or ()
                if "*" in members:
                    members = getattr(module, "__all__", ())
                    if (label_of(full) or ("",))[0] == "load":
                        spans.top.add(("word", "", "__all__"))
                is_statement = frame is not None and frame.f_code.co_code[frame.f_lasti] == opcode
                note(full, members, frame, is_statement)
            except Exception as error:
                spans.doubt(error)
        return module

    def traced_gcd_import(name: str, package: str | None = None, level: int = 0) -> object:
        module = real_gcd_import(name, package, level)
        try:
            note(absolute(name, package, level), (), _getframe(), False)
        except Exception as error:
            spans.doubt(error)
        return module

    def traced_find_spec(name: str, path: object = None, target: object = None) -> object:
        spec = real_find_spec(name, path, target)
        if spec is None:
            spans.top.add(("missing", "", name))
        return spec

    def asked_find_spec(name: str, path: object = None, target: object = None) -> object:
        """Whoever asks for a module's spec may load it later, and lazily."""
        spec: Any = traced_find_spec(name, path, target)
        found = places.of(spec.origin) if spec and spec.has_location else None
        if found is not None and places.caller(_getframe(), ("runpy",)) != RUNNER:
            spans.top.update([("load", found, ""), ("module", found, "")])
        return spec

    for hook in (traced_import, traced_gcd_import, traced_find_spec):
        hook.__code__ = hook.__code__.replace(co_filename=HOOK_FILENAME)
    builtins.__import__ = traced_import  # type: ignore[assignment]
    bootstrap._gcd_import, bootstrap._find_spec = traced_gcd_import, traced_find_spec
    if "importlib.util" in modules:
        vars(modules["importlib.util"])["_find_spec"] = asked_find_spec


def import_opcode() -> int:
    """Found by trial, since the module that lists the opcodes is slow to load."""
    found: list[int] = []

    def spy(*_arguments: object) -> None:
        frame = _getframe(1)
        found.append(frame.f_code.co_code[frame.f_lasti])

    exec(compile("import a", "<frozen trial>", "exec"), {"__builtins__": {"__import__": spy}})
    return found[0]
