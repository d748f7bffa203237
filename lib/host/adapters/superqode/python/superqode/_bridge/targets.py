"""Finds the object that a manifest's entry names."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import re
import sys
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from superqode._bridge.values import Fields, Function
from superqode.providers.registry import ProviderDef
from superqode.tools.base import Tool


def find_target(entry: Fields, kind: str, root: Path) -> object:
    handler, path = str(entry.get("handler") or ""), str(entry.get("path") or "")
    module_name, _, attribute = handler.rpartition(":" if ":" in handler else ".")
    if not path and not module_name:
        raise LookupError("it needs a path, or a handler written as module:func")
    module = load_file(Path(path), root) if path else importlib.import_module(module_name)
    if handler:
        return getattr(module, attribute)

    name = str(entry.get("name") or "")
    pascal = "".join(word.capitalize() for word in re.split("[-_]", name))
    members: Fields = vars(module)
    for guess in [f"{pascal}Tool", pascal, name, kind, kind.capitalize(), kind.upper()]:
        if guess in members and members[guess] is not Tool:
            return members[guess]
    public = [value for key, value in members.items() if not key.startswith("_")]
    own = [value for value in public if callable(value) and getattr(value, "__module__", "") == module.__name__]
    for found in ([value for value in public if is_of_kind(value, kind)], own):
        if len(found) == 1:
            return found[0]
    raise LookupError(f"{Path(path).name} does not show which {kind} is meant; name it as the entry's handler")


def find_function(entry: Fields, kind: str, root: Path) -> Function:
    target = find_target(entry, kind, root)
    if inspect.isclass(target):
        target = target()
    if not callable(target):
        raise TypeError("it is not a function")
    return target


def is_of_kind(value: object, kind: str) -> bool:
    if kind == "tool":
        return isinstance(value, Tool) or (inspect.isclass(value) and issubclass(value, Tool) and value is not Tool)
    return kind == "provider" and isinstance(value, ProviderDef)


@cache
def load_file(path: Path, root: Path) -> ModuleType:
    """Under the name that `import` would give it, so that a hook and a tool of one file share its state."""
    name = ".".join(path.relative_to(root).with_suffix("").parts)
    known = sys.modules.get(name)
    if known and known.__dict__.get("__file__") == str(path):
        return known
    spec = importlib.util.spec_from_file_location(f"_plugin_{name}" if known else name, path)
    if spec is None or not isinstance(spec.loader, SourceFileLoader):
        raise ImportError(f"{path.name} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
