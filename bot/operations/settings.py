"""The settings of logs and housekeeping."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from bot.settings import BaseConfig

SAMPLE = """\
# The service's log: json or text (text on a terminal, unless set), and debug, info, warning or error.
# log_format = "json"
# log_level = "info"
# For how many days a run keeps its prompts and the model's replies.
# prompt_days = 30
"""

_ANY_CASE = BeforeValidator(lambda value: str(value).strip().lower())


class OperationsSettings(BaseConfig):
    log_format: Annotated[Literal["json", "text"], _ANY_CASE] | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] = "info"
    log_chat_text: bool = False
    """Log the messages of unexpected errors and of libraries in full. They can quote the chat."""
    prompt_days: int = Field(default=30, ge=1, le=36500)
