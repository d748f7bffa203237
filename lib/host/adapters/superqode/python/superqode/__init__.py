"""The part of SuperQode's package that the handlers of a manifest import."""

from superqode.extensions import ExtensionContext

__all__ = ["ExtensionContext"]
