from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

ProviderTier = Enum("ProviderTier", ["TIER1", "TIER2", "FREE", "LOCAL"])


class ProviderCategory(Enum):
    US_LABS = "US Labs"
    CHINA_LABS = "China Labs"
    OTHER_LABS = "Other Labs"
    MODEL_HOSTS = "Model Hosts"
    LOCAL = "Local / Self-Hosted"


@dataclass
class ProviderDef:
    id: str
    name: str
    tier: ProviderTier
    category: ProviderCategory
    env_vars: list[str]
    litellm_prefix: str
    docs_url: str
    example_models: list[str] = field(default_factory=list[str])
    optional_env: list[str] = field(default_factory=list[str])
    base_url_env: str | None = None
    default_base_url: str | None = None
    notes: str | None = None
    free_models: list[str] = field(default_factory=list[str])
    deployment_mode: str | None = None
    dynamic: bool = False
    extra_headers: dict[str, str] = field(default_factory=dict[str, str])
    harness_only: bool = False
