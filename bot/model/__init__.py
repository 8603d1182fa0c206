"""The client of an OpenAI-compatible model."""

from bot.model.client import Completion, ModelClient
from bot.model.failures import Failure, ModelError
from bot.model.settings import ModelSettings

__all__ = ["Completion", "Failure", "ModelClient", "ModelError", "ModelSettings"]
