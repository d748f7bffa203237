"""Between JSON and the values that handlers take and give."""

from __future__ import annotations

import dataclasses
import json
import sys
from collections.abc import Awaitable, Callable, Coroutine
from enum import Enum
from functools import cache
from types import SimpleNamespace
from typing import cast

Fields = dict[str, object]
Function = Callable[..., object]

OWN_PATH = sys.path[:]


def fields_of(value: object) -> Fields:
    return cast(Fields, value) if isinstance(value, dict) else {}


def items_of(value: object) -> list[object]:
    return cast("list[object]", value) if isinstance(value, list) else []


def text_of(value: object) -> str:
    if isinstance(value, (dict, list, tuple, bool, int, float)):
        return json.dumps(value, ensure_ascii=False, default=plain)
    return "" if value is None else str(value)


def plain(value: object) -> object:
    """For what JSON has no form of."""
    if isinstance(value, Enum):
        return value.value
    if dataclasses.is_dataclass(value) or isinstance(value, SimpleNamespace):
        return vars(value)
    return str(value)


def finished(value: object) -> object:
    """A handler may be asynchronous."""
    if not isinstance(value, Awaitable):
        return value

    async def wait(awaitable: Awaitable[object]) -> object:
        return await awaitable

    return runner()(wait(cast("Awaitable[object]", value)))


@cache
def runner() -> Callable[[Coroutine[object, object, object]], object]:
    """One loop serves all calls, so that a handler can keep a connection. It is slow to import, and seldom needed."""
    # It imports `logging` and many more, and a plugin's file of such a name must not be taken for one.
    with_plugin, sys.path[:] = sys.path[:], OWN_PATH
    import asyncio

    sys.path[:] = with_plugin
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop.run_until_complete
