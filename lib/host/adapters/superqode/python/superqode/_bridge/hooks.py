"""Calls a hook with what it can take, and reads its decision."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from inspect import Parameter
from types import SimpleNamespace

from superqode._bridge.tools import output_of
from superqode._bridge.values import Fields, Function, fields_of, finished, items_of, text_of
from superqode.agent.hooks import ALLOW, CONTINUE, DENY, MODIFY, HookDecision
from superqode.tools.base import ToolResult

Hook = Callable[[Fields], object]


def open_hook(handler: Function) -> Hook:
    """Arguments go by position as far as it has places for them, and the rest by name if it takes those."""
    parameters = inspect.signature(handler).parameters.values()
    kinds = [parameter.kind for parameter in parameters]
    places = kinds.count(Parameter.POSITIONAL_ONLY) + kinds.count(Parameter.POSITIONAL_OR_KEYWORD)
    placed = [each.name for each in parameters][:places]
    keywords = {each.name for each in parameters if each.kind is Parameter.KEYWORD_ONLY}
    takes_any_name, takes_any_number = Parameter.VAR_KEYWORD in kinds, Parameter.VAR_POSITIONAL in kinds

    def call(given: Fields) -> object:
        pairs = [(name, in_own_form(name, value)) for name, value in given.items()]
        count = len(pairs) if takes_any_number else places
        named = {
            name: value for name, value in pairs[count:] if name in keywords or (takes_any_name and name not in placed)
        }
        return finished(handler(*(value for _, value in pairs[:count]), **named))

    return call


def in_own_form(name: str, value: object) -> object:
    if name in ("messages", "results"):
        return [in_own_form(name[:-1], item) for item in items_of(value)]
    if name in ("message", "response"):
        return SimpleNamespace(**fields_of(value))
    if name != "result":
        return value
    own = fields_of(value)
    return ToolResult(
        own["success"] is True, text_of(own["output"]), text_of(own["error"]) or None, fields_of(own["metadata"])
    )


def decision_of(answer: object, arguments: object) -> Fields:
    """`arguments` are those that the hook was given, which it may have edited in place."""
    if isinstance(answer, bool):
        return {"action": ALLOW if answer else DENY, "arguments": arguments}
    if not isinstance(answer, HookDecision):
        return {"action": CONTINUE, "arguments": fields_of(answer) if answer == fields_of(answer) else arguments}
    if answer.action not in (CONTINUE, ALLOW, DENY, MODIFY, "ask"):
        raise ValueError(f"{answer.action!r} is not an action; write continue, allow, deny or modify")
    return {
        "action": answer.action,
        "arguments": answer.arguments if answer.action == MODIFY and answer.arguments is not None else arguments,
        "result": None if answer.result is None else output_of(answer.result),
        "message": text_of(answer.message),
        "reason": text_of(answer.reason),
    }
