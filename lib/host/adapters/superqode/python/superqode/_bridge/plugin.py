"""One plugin's code: `load` finds it, and the other methods answer the host's requests of the same names."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from superqode._bridge.hooks import Hook, decision_of, open_hook
from superqode._bridge.targets import find_function, find_target
from superqode._bridge.tools import Execute, open_tool, output_of
from superqode._bridge.values import Fields, Function, fields_of, finished, items_of, text_of
from superqode.agent.hooks import LifecycleContext
from superqode.extensions import ExtensionContext
from superqode.providers.registry import ProviderDef
from superqode.tools.base import ToolContext

Found = TypeVar("Found")


class EntryError(Exception):
    """Names the manifest's entry that its cause came from."""


class Plugin:
    def __init__(self) -> None:
        self.tools: list[Execute] = []
        self.commands: list[Function] = []
        self.hooks: list[Hook] = []
        self.injectors: list[Function] = []

    def load(self, request: Fields) -> Fields:
        root = Path(str(request["root"]))
        sys.path.insert(0, str(root))

        def each(key: str, find: Callable[[Fields], Found]) -> list[Found]:
            found: list[Found] = []
            for entry in map(fields_of, items_of(request[key])):
                try:
                    found.append(find(entry))
                except (Exception, SystemExit) as error:
                    shown = entry.get("handler") or entry.get("name") or Path(str(entry.get("path"))).name
                    raise EntryError(f"its {key[:-1]} {shown} cannot be loaded") from error
            return found

        tools = each("tools", lambda entry: open_tool(find_target(entry, "tool", root), entry))
        commands = each("commands", lambda entry: (entry, find_function(entry, "command", root)))
        self.tools = [execute for _, execute in tools]
        self.commands = [function for _, function in commands]
        self.hooks = each("hooks", lambda entry: open_hook(find_function(entry, "hook", root)))
        self.injectors = each("injectors", lambda entry: find_function(entry, "injector", root))
        return {
            "tools": [description for description, _ in tools],
            "commands": [describe_command(entry, function) for entry, function in commands],
            "providers": each(
                "providers", lambda entry: describe_provider(entry, find_target(entry, "provider", root))
            ),
        }

    def hook(self, request: Fields) -> Fields | None:
        at, args = fields_of(request["situation"]), fields_of(request["args"])
        folder, iteration = Path(str(at["working_directory"])), int(float(str(at["iteration"])))
        context = LifecycleContext(str(at["session_id"]), str(at["provider"]), str(at["model"]), folder, iteration)
        answer = pick(self.hooks, request)({"ctx": context, **args})
        return decision_of(answer, args.get("arguments")) if request["decides"] else None

    def tool(self, request: Fields) -> Fields:
        at = fields_of(request["situation"])
        context = ToolContext(str(at["session_id"]), Path(str(at["working_directory"])))
        return output_of(pick(self.tools, request)(fields_of(request["args"]), context))

    def command(self, request: Fields) -> str:
        function, context = pick(self.commands, request), extension_context(request)
        names = list(inspect.signature(function).parameters)
        given = [context] if names in (["ctx"], ["context"]) else [request["args"], context][: len(names)]
        return text_of(finished(function(*given)))

    def inject(self, request: Fields) -> str:
        function = pick(self.injectors, request)
        given = [extension_context(request)][: len(inspect.signature(function).parameters)]
        return text_of(finished(function(*given)))


def pick(found: list[Found], request: Fields) -> Found:
    return found[int(str(request["index"]))]


def extension_context(request: Fields) -> ExtensionContext:
    at = {key: str(value) for key, value in fields_of(request["situation"]).items()}
    return ExtensionContext(Path(at["root"]), provider=at["provider"], model=at["model"], session_id=at["session_id"])


def describe_command(entry: Fields, function: Function) -> Fields:
    def plain_name(name: object) -> str:
        return str(name).strip().lower().lstrip("/:")

    return {
        "name": plain_name(entry.get("name") or getattr(function, "__name__", "")),
        "description": entry.get("description") or inspect.getdoc(function),
        "aliases": [plain_name(alias) for alias in items_of(entry.get("aliases"))],
        "category": entry.get("category") or "extension",
    }


def describe_provider(entry: Fields, target: object) -> Fields:
    definition = target() if callable(target) else target
    if not isinstance(definition, ProviderDef):
        raise TypeError("it is neither a ProviderDef nor a function that gives one")
    return {"definition": definition, "replace": entry.get("replace")}
