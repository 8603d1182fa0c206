"""Reading a chat without a model. docs/rules.md says what is recognised, and how."""

from rules.extract.reader import extract
from rules.extract.talk import is_acknowledgement, is_small_talk

__all__ = ["extract", "is_acknowledgement", "is_small_talk"]
