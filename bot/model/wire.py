"""The parts of a provider's response that we read. Providers leave out or null almost any of them."""

import re

from pydantic import BaseModel, ConfigDict


class ErrorBody(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    code: str | None = None
    type: str | None = None
    param: str | None = None
    message: str | None = None

    @property
    def words(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (self.code, self.type, self.param, self.message))))


class _Said(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: _Said = _Said()
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        """The content, without a local model's think block or a Markdown fence around the whole."""
        text = (self.message.content or "").strip()
        # Some chat templates open the think block in the prompt, so only its end is seen.
        if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "[", "```"))):
            text = text.partition("</think>")[2].strip()
        if fence := re.match(r"```[A-Za-z]*", text):
            text = text[fence.end() :].removesuffix("```").strip()
        return text


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None


class Usage(_PromptDetails):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    prompt_cache_hit_tokens: int | None = None

    @property
    def cached(self) -> int:
        details = self.prompt_tokens_details or self
        return details.cached_tokens or self.prompt_cache_hit_tokens or 0


class Body(ErrorBody):
    """A whole response. vLLM and Qwen may put an error's fields at the top, and Ollama's error is a string."""

    choices: list[Choice] | None = None
    usage: Usage | None = None
    error: ErrorBody | str | None = None

    @property
    def problem(self) -> ErrorBody:
        return ErrorBody(message=self.error) if isinstance(self.error, str) else self.error or self
