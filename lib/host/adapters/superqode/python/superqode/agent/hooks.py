from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

SESSION_START = "session_start"
USER_PROMPT_SUBMIT = "user_prompt_submit"
BEFORE_LLM_CALL = "before_llm_call"
AFTER_LLM_CALL = "after_llm_call"
PERMISSION_REQUEST = "permission_request"
BEFORE_TOOL_CALL = "before_tool_call"
AFTER_TOOL_CALL = "after_tool_call"
AFTER_TURN_COMPLETE = "after_turn_complete"
BEFORE_COMPACT = "before_compact"
AFTER_COMPACT = "after_compact"
STOP = "stop"

CONTINUE = "continue"
ALLOW = "allow"
DENY = "deny"
MODIFY = "modify"


@dataclass
class HookDecision:
    """`arguments` go with MODIFY, and `result` stands in for the tool's with DENY."""

    action: str = CONTINUE
    arguments: dict[str, object] | None = None
    result: object = None
    message: str | None = None
    reason: str | None = None


@dataclass
class LifecycleContext:
    """Every hook's first argument."""

    session_id: str
    provider: str
    model: str
    working_directory: Path
    iteration: int = 0
    metadata: dict[str, object] = field(default_factory=dict[str, object])
