"""Which model to call, and how."""

from typing import Any, Literal

from pydantic import Field, SecretStr

from bot.settings import BaseConfig

OPENAI_URL = "https://api.openai.com/v1"


class ModelSettings(BaseConfig):
    model: str | None = None
    """Unset means rules only: no chat text leaves the machine."""
    answer_model: str | None = None
    """A cheaper model, at the same endpoint, for answers to @-mentions."""
    # An alias is read without the GUANJIA_ prefix.
    openai_base_url: str = Field(default=OPENAI_URL, validation_alias="openai_base_url")
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="openai_api_key")
    model_timeout: float = Field(default=180, gt=0, allow_inf_nan=False)
    """Seconds for a whole call, retries included."""
    model_context: int = Field(default=32768, ge=2048)
    """The model's window in tokens, prompt and reply together."""
    model_max_tokens: int = Field(default=8192, ge=256)
    model_max_tokens_field: Literal["max_tokens", "max_completion_tokens", "none"] = "max_tokens"
    model_response_format: Literal["json_object", "json_schema", "none"] = "json_object"
    model_extra_body: dict[str, Any] = Field(default_factory=dict)
    """Further request fields, such as the provider's switch for thinking."""

    @property
    def output_budget(self) -> int:
        """Tokens kept for the reply."""
        return min(self.model_max_tokens, reply_share(self.model_context))

    @property
    def input_budget(self) -> int:
        """Tokens that the system and user prompts may take together."""
        return self.model_context - self.output_budget


def reply_share(window: int) -> int:
    """The most of a context window that the reply may take."""
    return window // 3
