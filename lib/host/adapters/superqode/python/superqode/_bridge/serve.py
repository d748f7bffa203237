"""Reads requests and writes answers, one line of JSON each, until the host closes its end."""

from __future__ import annotations

import json
import os
import traceback
from pathlib import Path

from superqode._bridge.plugin import EntryError, Plugin
from superqode._bridge.values import fields_of, plain

MARK = b"\x01plugport\x01"


def serve() -> None:
    # Handlers print, and their children inherit the usual descriptors, so the protocol moves to others.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    encode = json.JSONEncoder(default=plain, allow_nan=False).encode
    plugin = Plugin()
    for line in requests:
        try:
            request = fields_of(json.loads(line))
            answer = encode({"value": getattr(plugin, str(request["op"]))(request)})
        except BaseException as error:  # A handler may call sys.exit.
            answer = encode({"error": describe(error)})
        answers.write(MARK + answer.encode() + b"\n")
        answers.flush()


def describe(error: BaseException) -> str:
    """With the last line of the plugin's own that it came through."""
    if isinstance(error, EntryError) and error.__cause__:
        return f"{error}: {describe(error.__cause__)}"
    elsewhere = (str(Path(__file__).parent), str(Path(os.__file__).parent), "<")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(elsewhere)]
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
