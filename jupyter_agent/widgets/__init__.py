"""The cards as ipywidgets, for layouts and for watching their values from Python."""

from .approvals import Approvals

__all__ = ["Approvals"]
