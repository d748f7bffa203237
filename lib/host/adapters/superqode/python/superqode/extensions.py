from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

EXTENSION_API_VERSION = 1


@dataclass(frozen=True)
class ExtensionContext:
    """What a command or a context injector is given."""

    root: Path
    harness_id: str = "core"
    provider: str = ""
    model: str = ""
    session_id: str = ""
    metadata: dict[str, object] = field(default_factory=dict[str, object])
