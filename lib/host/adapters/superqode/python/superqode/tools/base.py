from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class ToolContext:
    session_id: str
    working_directory: Path
    # SuperQode's own loop fills these in, and its tools expect that they may be unset.
    require_confirmation: bool = False
    delegation_depth: int = 0
    search_roots: list[Path] | None = None
    max_output_bytes: int | None = None
    on_output: object = None
    on_progress: object = None
    tool_registry: object = None

    async def emit_output(self, text: str) -> None:
        """Like all that a handler prints, it goes to the host's log."""
        print(text)

    async def emit_progress(self, fraction: float, status: str = "") -> None:
        print(f"{fraction:.0%} {status}")


@dataclass
class ToolResult:
    success: bool
    output: str = ""
    error: str | None = None
    metadata: dict[str, object] = field(default_factory=dict[str, object])

    def to_message(self) -> str:
        return self.output if self.success else "\n".join(filter(None, [self.error, self.output]))


class Tool(ABC):
    read_only: bool = False

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def parameters(self) -> dict[str, object]:
        """A JSON Schema."""

    @abstractmethod
    async def execute(self, args: dict[str, object], ctx: ToolContext) -> ToolResult: ...
