"""A tool from a Tool class, an instance of one, or a plain function."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter

from superqode._bridge.values import Fields, Function, finished, text_of
from superqode.tools.base import Tool, ToolContext, ToolResult

Execute = Callable[[Fields, ToolContext], object]

CONTEXT_NAMES = ("ctx", "context", "tool_context")
JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
    **dict.fromkeys([dict, Mapping], "object"),
    **dict.fromkeys([list, tuple, set, Sequence], "array"),
}


def open_tool(target: object, entry: Fields) -> tuple[Fields, Execute]:
    """Its description for the host, and the function that runs it."""
    tool = target() if inspect.isclass(target) and issubclass(target, Tool) else target
    replace = entry.get("replace") is True
    if isinstance(tool, Tool):
        said = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        return {**said, "read_only": tool.read_only or entry.get("read_only"), "replace": replace}, tool.execute
    if not callable(tool):
        raise TypeError("it is neither a Tool nor a function")

    function = typing.cast(Function, tool)
    names = list(inspect.signature(function).parameters)
    takes_all = len(names) == 2 and names[0] in ("args", "arguments")

    def execute(args: Fields, context: ToolContext) -> object:
        if takes_all:
            return function(args, context)
        return function(**{**args, **{name: context for name in names if name in CONTEXT_NAMES}})

    return {
        "name": entry.get("name") or getattr(tool, "__name__", ""),
        "description": entry.get("description") or inspect.getdoc(tool),
        "parameters": entry.get("parameters") or ({} if takes_all else schema_of_function(tool)),
        "read_only": entry.get("read_only"),
        "replace": replace,
    }, execute


def output_of(answer: object) -> Fields:
    """In the host's form."""
    value = finished(answer)
    if isinstance(value, ToolResult):
        more = {"metadata": value.metadata} if value.metadata else {}
        return {"output": value.to_message(), "failed": not value.success, **more}
    return {
        "output": text_of(value),
        **({"data": value} if type(value) in (dict, list, tuple, bool, int, float) else {}),
    }


def schema_of_function(function: Function) -> Fields:
    try:
        hints: Fields = typing.get_type_hints(function)
    except (NameError, TypeError):
        # A hint may name what is imported only for a type checker.
        hints = {}
    own = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in CONTEXT_NAMES
        and parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    ]
    required = [each.name for each in own if each.default is Parameter.empty]
    properties = {
        each.name: {**schema_of(hints.get(each.name)), **({} if each.name in required else {"default": each.default})}
        for each in own
    }
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def schema_of(hint: object) -> Fields:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return {"enum": list(parts)}
    if getattr(origin, "__name__", None) in ("Union", "UnionType") or origin is typing.Union:
        return {"anyOf": [schema_of(part) for part in parts]}
    kind = JSON_TYPES.get(origin or hint)
    if kind == "array":
        return {"type": kind, "items": schema_of(parts[0]) if parts else {}}
    return {"type": kind} if kind else {}
