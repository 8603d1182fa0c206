"""A scripted OpenAI-compatible server, with the failures that real providers are documented to give."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tests.fakes.server import FakeServer, Request, Response

KEY = "sk-fake-0123456789abcdef"


class Fault(Enum):
    HANG = auto()
    KEEP_ALIVE = auto()
    """Blank lines without end, as from a busy DeepSeek."""
    DROP = auto()


HANG, KEEP_ALIVE, DROP = Fault


@dataclass(frozen=True)
class Reply:
    text: str | None
    finish_reason: str = "stop"
    delay: float = 0.0
    refusal: str | None = None
    usage: dict[str, Any] | None = None


# A string is the model's text, and a dict is that text as JSON.
Step = str | dict[str, Any] | Reply | Response | Fault


def error(status: int, message: str = "", code: str | None = None, type: str | None = None) -> Response:
    return Response({"error": {"message": message, "code": code, "type": type}}, status)


_QUOTA = "You exceeded your current quota, please check your plan and billing details. See "

# By the name of the failure that the client should report, then by provider.
FAILURES: dict[str, dict[str, Step]] = {
    "moderation": {
        "deepseek": error(400, "Content Exists Risk", "invalid_request_error"),
        "qwen": error(400, "Input data may contain inappropriate content.", "data_inspection_failed"),
        "qwen-native": Response({"code": "DataInspectionFailed", "message": "Inappropriate content."}, 400),
        "glm": error(400, "输入可能包含敏感内容", "1301"),
        "glm-200": Reply("", "sensitive"),
        "kimi": error(400, "The request was rejected", type="content_filter"),
        "doubao": error(400, "The request failed", "InputTextSensitiveContentDetected"),
        "openai": Reply(None, refusal="I cannot help with that."),
        "openai-filter": Reply('{"topics": [', "content_filter"),
    },
    "overflow": {
        "deepseek": error(400, "This model's maximum context length is 65536 tokens."),
        "qwen": error(400, "Range of input length should be [1, 30720]", "invalid_parameter_error"),
        "glm": error(400, "Prompt 超长", "1261"),
        "glm-200": Reply("", "model_context_window_exceeded"),
        "kimi": error(400, "Your request exceeded model token limit: 8192", type="invalid_request_error"),
        "kimi-input": error(400, "Input token length too long", type="invalid_request_error"),
        "doubao": error(400, "Total tokens of image and text exceed max message tokens.", "InvalidParameter"),
        "openai": error(400, "Your input is too long.", "context_length_exceeded"),
        "vllm": Response({"object": "error", "message": "The maximum context length is 32768", "code": 400}, 400),
        "llama.cpp": error(400, "try increasing it", type="exceed_context_size_error"),
        "proxy": Response("<html>Request Entity Too Large</html>", 413),
    },
    "rate_limited": {
        "deepseek": error(429, "Too many concurrent requests"),
        "qwen": error(429, "Too many requests", "limit_requests"),
        "qwen-burst": error(429, "Request rate increased too quickly", "limit_burst_rate"),
        "qwen-tokens": error(429, _QUOTA + "https://help.aliyun.com/", "insufficient_quota", "insufficient_quota"),
        "glm": error(429, "并发数过高", "1302"),
        "kimi": error(429, "The engine is overloaded", type="engine_overloaded_error"),
        "doubao": error(429, "Too many requests", "RateLimitExceeded.EndpointRPMExceeded"),
        "openai": error(429, "Rate limit reached", "rate_limit_exceeded"),
    },
    "no_balance": {
        "deepseek": error(402, "Insufficient Balance"),
        "qwen": error(400, "Access denied", "Arrearage"),
        "glm": error(429, "您的账户已欠费", "1113"),
        "kimi": error(429, "Your account is suspended", type="exceeded_current_quota_error"),
        "doubao": error(403, "Your account is overdue", "AccountOverdueError"),
        "openai": error(429, _QUOTA + "https://platform.openai.com/", "insufficient_quota", "insufficient_quota"),
    },
    "unavailable": {
        "server": error(500, "Internal error"),
        "proxy": Response("<html>Bad Gateway</html>", 502),
        "ollama": Response({"error": "server busy, please try again"}, 503),
        "glm-200": Reply("", "network_error"),
        "deepseek-200": Reply("", "insufficient_system_resource"),
        "blank-lines": Response("\n\n\n"),
        "error-in-200": error(200, "Upstream failed"),
        "dropped": DROP,
    },
    "misconfigured": {
        "key": error(401, f"Incorrect API key provided: {KEY}", "invalid_api_key"),
        "model": error(404, "The model does not exist", "model_not_found"),
        "web-page": Response("<!doctype html><title>Console</title>"),
        "qwen-thinking": error(400, "parameter.enable_thinking must be set to false for non-streaming calls"),
    },
    "empty": {
        "deepseek": Reply(""),
        "null": Reply(None),
        "thinking": Reply("<think>先看看有哪些待办", "length"),
    },
}


def count_tokens(text: str) -> int:
    """Roughly what the tokenizers of Chinese providers give."""
    return math.ceil(sum(0.3 if character.isascii() else 0.7 for character in text))


class FakeModel(FakeServer):
    """Answers from `script`: one step, steps in order (the last one repeats), or a function of the user prompt.

    `context` refuses a longer prompt, or with `truncates` cuts it silently as Ollama does. `max_tokens` refuses a
    higher output cap, `moderation` a prompt that holds that word, and `rejects` a request with one of those fields.
    Such a refusal uses up no step. Each of these attributes may be changed while the server runs.
    """

    def __init__(
        self,
        script: Step | Sequence[Step] | Callable[[str], Step] = "{}",
        *,
        delay: float = 0.0,
        context: int | None = None,
        truncates: bool = False,
        max_tokens: int | None = None,
        moderation: str | None = None,
        rejects: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.script = list(script) if isinstance(script, list | tuple) else script
        self.delay = delay
        self.context = context
        self.truncates = truncates
        self.max_tokens = max_tokens
        self.moderation = moderation
        self.rejects = rejects

    @property
    def env(self) -> dict[str, str]:
        """The environment variables that point the product here."""
        return {"GUANJIA_MODEL": "fake-model", "OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}

    @property
    def prompts(self) -> list[str]:
        """The user prompt of every request, refused ones included. System prompts are in `requests`."""
        return [request.json["messages"][-1]["content"] for request in self.requests]

    def respond(self, request: Request) -> Response | None:
        if request.path != "/v1/chat/completions":
            return Response("404 page not found", 404)
        body = request.json
        whole = "\n".join(message["content"] for message in body["messages"])
        tokens = count_tokens(whole)
        if refusal := self._refusal(body, whole, tokens):
            return refusal
        if self.context and tokens > self.context:
            tokens = self.context // 2
        step = self._next(body["messages"][-1]["content"])
        self.stopping.wait(None if step is HANG else self.delay)
        return self._play(step, tokens)

    def _refusal(self, body: dict[str, Any], whole: str, tokens: int) -> Response | None:
        for name in self.rejects:
            if name in body:
                return error(400, f"Unsupported parameter: '{name}'", "unsupported_parameter")
        for name in ("max_tokens", "max_completion_tokens"):
            if self.max_tokens and body.get(name, 0) > self.max_tokens:
                return error(400, f"Invalid {name} value, the valid range of {name} is [1, {self.max_tokens}]")
        if body.get("response_format", {}).get("type") == "json_object" and "json" not in whole.lower():
            return error(400, "Prompt must contain the word 'json' to use 'response_format' of type 'json_object'.")
        if self.moderation and self.moderation in whole:
            return error(400, "Input data may contain inappropriate content.", "data_inspection_failed")
        if self.context and tokens > self.context and not self.truncates:
            return error(400, f"The prompt has {tokens} tokens, over {self.context}.", "context_length_exceeded")
        return None

    def _next(self, prompt: str) -> Any:
        if callable(self.script):
            return self.script(prompt)
        if not isinstance(self.script, list):
            return self.script
        with self.lock:
            return self.script.pop(0) if len(self.script) > 1 else self.script[0]

    def _play(self, step: Step, prompt_tokens: int) -> Response | None:
        if isinstance(step, Fault):
            return Response(self._blank_lines()) if step is KEEP_ALIVE else None
        if isinstance(step, Response):
            return step
        if not isinstance(step, Reply):
            step = Reply(step if isinstance(step, str) else json.dumps(step, ensure_ascii=False))
        self.stopping.wait(step.delay)
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": count_tokens(step.text or "")}
        message = {"role": "assistant", "content": step.text, "refusal": step.refusal}
        choice = {"index": 0, "message": message, "finish_reason": step.finish_reason}
        return Response({"choices": [choice], "usage": usage if step.usage is None else step.usage})

    def _blank_lines(self) -> Iterator[bytes]:
        while not self.stopping.wait(0.02):
            yield b"\n"
