"""Proves that some statements will not fail as their modules load, without running the project's code.

It imports the standard library for real, and reads the project's modules as text. Their functions and classes
get stand-ins. Whatever that cannot settle is not proven. src/languages/python/load-check.ts starts it.
"""

from __future__ import annotations

import ast
import builtins
import json
import sys
import types
import warnings
from abc import ABCMeta
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, Protocol, TypedDict

REQUEST = json.loads(sys.stdin.buffer.read())
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DISPLAYS = (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict)
LOOKUPS = (ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Load)
OPERATIONS = (ast.UnaryOp, ast.USub, ast.BinOp, ast.BitOr, ast.Compare, ast.cmpop, ast.Call, ast.keyword)
HARMLESS_NODES = (*DISPLAYS, *LOOKUPS, *OPERATIONS)
PLAIN_BINDERS = (ast.Assign, ast.AnnAssign, ast.ClassDef, ast.Import, ast.ImportFrom, *FUNCTIONS)
PLAIN_METACLASSES: tuple[type, ...] = (type, ABCMeta, type(Protocol), type(TypedDict("Empty", {})))  # type: ignore[operator]


class NotProven(Exception):
    pass


class Opaque:
    """A base of each stand-in whose real class may run code when it is derived from."""

    def __init_subclass__(cls) -> None:
        pass


def stand_in(*_arguments: object, **_keywords: object) -> NoReturn:
    raise NotProven


class Scope:
    """The statements of a module, or of a class at its top level."""

    def __init__(self, module: Module, block: list[ast.stmt], outer: Scope | None = None) -> None:
        self.module, self.block, self.outer = module, block, outer

    def binder(self, name: str, line: float) -> tuple[Scope, ast.stmt] | None:
        """The statement that last gave the name a value above the line. None for a built-in name."""
        for statement in reversed(self.block):
            if (statement.end_lineno or 0) < line and {name, "*"} & set(names_bound_by(statement)):
                if not isinstance(statement, PLAIN_BINDERS) or name not in names_bound_by(statement):
                    raise NotProven
                return self, statement
        if self.outer:
            return self.outer.binder(name, line)
        if not hasattr(builtins, name):
            raise NotProven
        return None

    def value_of_name(self, name: str, line: float) -> object:
        found = self.binder(name, line)
        if found is None:
            return getattr(builtins, name)
        scope, statement = found
        key = (statement, name)
        if key not in VALUES:
            VALUES[key] = scope.value_bound_by(statement, name)
        return VALUES[key]

    def value_bound_by(self, statement: ast.stmt, name: str) -> object:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            return self.module.imported_by(statement, name)
        if isinstance(statement, FUNCTIONS):
            return self.decorated(stand_in, statement.decorator_list)
        if isinstance(statement, ast.ClassDef):
            try:
                return self.derive(statement, is_base=True)
            except Exception:
                return type(name, (Opaque,), {})
        assert isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if not all(isinstance(target, ast.Name) for target in targets):
            raise NotProven
        return self.evaluate(statement.value)

    def evaluate(self, expression: ast.expr) -> Any:  # noqa: ANN401
        nodes = list(ast.walk(expression))
        if not all(isinstance(node, HARMLESS_NODES) for node in nodes):
            raise NotProven
        for node in nodes:
            if isinstance(node, ast.Call):
                self.check_harmless(node.func)
        names = {
            node.id: self.value_of_name(node.id, expression.lineno)
            for node in nodes
            if isinstance(node, ast.Name)
        }
        return eval(compile(ast.Expression(expression), "<load check>", "eval"), names)

    def check_harmless(self, callee: ast.expr) -> None:
        """By the name that the object gives itself, since an import may rename anything."""
        if getattr(self.evaluate(callee), "__name__", None) not in REQUEST["harmless"]:
            raise NotProven

    def decorated(self, value: object, decorators: list[ast.expr]) -> object:
        for decorator in reversed(decorators):
            if not isinstance(decorator, ast.Call):
                self.check_harmless(decorator)
            value = self.evaluate(decorator)(value)
        return value

    def derive(self, statement: ast.ClassDef, is_base: bool = False) -> type:
        bases = tuple(map(self.evaluate, statement.bases))
        members = {name for member in statement.body for name in names_bound_by(member)}
        alters_heirs = members & {"__init_subclass__", "__class_getitem__", "__slots__"}
        if statement.keywords or statement.decorator_list or (is_base and alters_heirs):
            raise NotProven
        for base in types.resolve_bases(bases):
            hooks = [one for one in base.__mro__[:-1] if "__init_subclass__" in vars(one)]
            if type(base) not in PLAIN_METACLASSES or any(one.__module__ != "typing" for one in hooks):
                raise NotProven
        return types.new_class(statement.name, bases)

    def check_value(self, expression: ast.expr | None) -> None:
        """A value that is only stored need only be there."""
        if isinstance(expression, ast.Name):
            self.binder(expression.id, expression.lineno)
        elif isinstance(expression, (ast.Tuple, ast.List)):
            for item in expression.elts:
                self.check_value(item)
        elif expression is not None:
            self.evaluate(expression)

    def check_line(self, line: int) -> None:
        on_line = [one for one in self.block if first_line(one) <= line <= (one.end_lineno or 0)]
        (statement,) = on_line
        annotations: list[ast.expr | None] = []
        if isinstance(statement, ast.ClassDef) and line > first_line(statement):
            Scope(self.module, statement.body, self).check_line(line)
        elif isinstance(statement, ast.ClassDef):
            assert statement.body[0].lineno > line or isinstance(statement.body[0], (ast.Pass, ast.Expr))
            self.derive(statement)
        elif isinstance(statement, FUNCTIONS):
            self.decorated(stand_in, statement.decorator_list)
            for default in (*statement.args.defaults, *statement.args.kw_defaults):
                self.check_value(default)
            parameters = [node for node in ast.walk(statement.args) if isinstance(node, ast.arg)]
            annotations = [statement.returns, *(parameter.annotation for parameter in parameters)]
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)):
            self.check_value(statement.value)
            annotations = [getattr(statement, "annotation", None)]
        elif isinstance(statement, ast.If):
            assert not self.evaluate(statement.test)
        else:
            raise NotProven
        for annotation in [] if self.module.has_lazy_annotations else annotations:
            self.check_value(annotation)


class Module:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.block = ast.parse(path.read_bytes()).body
        self.scope = Scope(self, self.block)
        futures = [
            one for one in self.block if isinstance(one, ast.ImportFrom) and one.module == "__future__"
        ]
        self.has_lazy_annotations = any("annotations" in names_bound_by(one) for one in futures)
        self.packages: list[Path] = []
        for folder in path.parents:
            if not (folder / "__init__.py").is_file():
                break
            self.packages.append(folder / "__init__.py")
        self.roots = {
            *map(Path, REQUEST["roots"]),
            self.packages[-1].parent.parent if self.packages else path.parent,
        }

    def files_on_way_to(self, specifier: str) -> list[Path]:
        """The project's files that an import loads, its own last. Empty for any other import."""
        name = specifier.lstrip(".")
        level = len(specifier) - len(name)
        parts = name.split(".") if name else []
        ways = []
        for start in [self.path.parents[level - 1]] if level else self.roots:
            stems = [start.joinpath(*parts[:end]) for end in range(1, len(parts) + 1)] or [start]
            files = [
                stem / "__init__.py" if stem.is_dir() else stem.with_name(f"{stem.name}.py") for stem in stems
            ]
            if files[-1].is_file():
                ways.append([file for file in files if file.is_file()])
        if len(ways) > 1:
            raise NotProven
        return ways[0] if ways else []

    def standard(self, specifier: str) -> types.ModuleType:
        if specifier.partition(".")[0] not in REQUEST["standard"] or self.files_on_way_to(specifier):
            raise NotProven
        return import_module(specifier)

    def imported_by(self, statement: ast.Import | ast.ImportFrom, name: str) -> object:
        alias = statement.names[list(names_bound_by(statement)).index(name)]
        if isinstance(statement, ast.Import):
            module = self.standard(alias.name)
            return module if alias.asname else sys.modules[name]
        way = self.files_on_way_to(specifier_of(statement))
        if not way:
            return getattr(self.standard(specifier_of(statement)), alias.name)
        return module_at(way[-1]).scope.value_of_name(alias.name, float("inf"))

    def check_import(self, line: int, specifier: str, name: str = "") -> None:
        way = self.files_on_way_to(specifier)
        if not way:
            module = self.standard(specifier)
            getattr(module, name or "__name__")
        elif name and way[-1].name == "__init__.py" and self.files_on_way_to(inside(specifier, name)):
            # `from . import name` has a step of its own for loading the module.
            if specifier.strip("."):
                self.check_import(line, inside(specifier, name))
        elif name:
            # In a cycle, the other module may have been loaded only in part.
            is_absent = module_at(way[-1]).scope.binder(name, float("inf")) is None
            if is_absent or self.path in loaded_by([way[-1]], is_certain=False):
                raise NotProven
        else:
            earlier = self.imports_in([one for one in self.block if one.lineno < line], is_certain=True)
            finished = [one for one in self.packages if self.path not in loaded_by([one], is_certain=False)]
            before = loaded_by([*earlier, *finished], is_certain=True, stop_at=self.path)
            if not set(way) <= before | set(self.packages):
                raise NotProven

    def imports_in(self, block: list[ast.stmt], is_certain: bool) -> Iterator[Path]:
        """Less the module's own packages, which have begun to load before it."""
        for statement in block if is_certain else run_at_load(block):
            specifiers = []
            if isinstance(statement, ast.Import):
                specifiers = [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                base = specifier_of(statement)
                specifiers = [base, *(inside(base, alias.name) for alias in statement.names)]
            for specifier in specifiers:
                yield from (file for file in self.files_on_way_to(specifier) if file not in self.packages)


MODULES: dict[Path, Module] = {}
VALUES: dict[tuple[ast.stmt, str], object] = {}


def module_at(path: Path) -> Module:
    if path not in MODULES:
        MODULES[path] = Module(path)
    return MODULES[path]


def loaded_by(files: list[Path], is_certain: bool, stop_at: Path | None = None) -> set[Path]:
    found, pending = set(files), list(files)
    while pending:
        module = module_at(pending.pop())
        fresh = set() if module.path == stop_at else set(module.imports_in(module.block, is_certain)) - found
        found |= fresh
        pending += fresh
    return found


def run_at_load(block: list[ast.stmt]) -> Iterator[ast.AST]:
    """All that may run, with the bodies of the functions and classes that the module calls by name."""
    pending: list[ast.AST] = list(block)
    uncalled: dict[str, list[ast.stmt]] = {}
    called: set[str] = set()
    while pending:
        node = pending.pop()
        yield node
        callees = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
        for name in (getattr(callee, "id", None) or getattr(callee, "attr", "") for callee in callees):
            called |= {name, "__init__", "__new__"} if name[:1].isupper() else {name}
        if isinstance(node, FUNCTIONS):
            uncalled.setdefault(node.name, []).extend(node.body)
            pending += [*node.decorator_list, node.args]
        elif isinstance(node, ast.If) and is_never_taken(node):
            pending += node.orelse
        else:
            pending += ast.iter_child_nodes(node)
        if not pending:
            pending = [statement for name in called for statement in uncalled.pop(name, [])]


def names_bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif not (isinstance(node, ast.AnnAssign) and node.value is None):
        for child in ast.iter_child_nodes(node):
            yield from names_bound_by(child)


def specifier_of(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


def inside(specifier: str, name: str) -> str:
    return specifier + name if specifier.endswith(".") else f"{specifier}.{name}"


def is_never_taken(branch: ast.If) -> bool:
    test = ast.unparse(branch.test)
    return test == "__name__ == '__main__'" or (" " not in test and test.endswith("TYPE_CHECKING"))


def first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def is_proven(path: str, line: int, lookup: str) -> bool:
    try:
        module = module_at(Path(path))
        if lookup.startswith("import "):
            module.check_import(line, *lookup.split(" ")[1:])
        else:
            module.scope.check_line(line)
    except Exception:
        return False
    return True


# A warning counts, since `filterwarnings = error` turns it into a failed import.
warnings.simplefilter("error")
PROVEN = [is_proven(*doubt) for doubt in REQUEST["doubts"]]
json.dump({"proven": PROVEN, "files": [path.as_posix() for path in MODULES]}, sys.stdout)
