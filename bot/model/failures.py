"""What can go wrong with a call, and how each provider says it."""

import re
from enum import StrEnum


class Failure(StrEnum):
    TIMEOUT = "timeout"
    UNAVAILABLE = "unavailable"
    RATE_LIMITED = "rate_limited"
    NO_BALANCE = "no_balance"
    MISCONFIGURED = "misconfigured"
    MODERATION = "moderation"
    OVERFLOW = "overflow"
    EMPTY = "empty"


_WORDING = {
    Failure.TIMEOUT: ("The model did not answer in time", "Raise GUANJIA_MODEL_TIMEOUT or choose a faster model."),
    Failure.UNAVAILABLE: ("The model's endpoint is unavailable", "If this lasts, check OPENAI_BASE_URL."),
    Failure.RATE_LIMITED: ("The provider's rate limit was reached", "If this lasts, raise OPENAI_API_KEY's quota."),
    Failure.NO_BALANCE: ("The provider's account has no balance", "Top it up, or change OPENAI_API_KEY."),
    Failure.MISCONFIGURED: (
        "The model is not set up correctly",
        "Check GUANJIA_MODEL, OPENAI_BASE_URL and GUANJIA_MODEL_EXTRA_BODY.",
    ),
    Failure.MODERATION: (
        "The provider's moderation refused the text",
        "If this is frequent, point OPENAI_BASE_URL at another provider.",
    ),
    Failure.OVERFLOW: (
        "The prompt does not fit the model's context",
        "Set GUANJIA_MODEL_CONTEXT to the model's real window (on Ollama, raise OLLAMA_CONTEXT_LENGTH).",
    ),
    Failure.EMPTY: ("The model's reply was empty", "If this is frequent, set GUANJIA_MODEL_RESPONSE_FORMAT=none."),
}


class ModelError(Exception):
    """A call that gave no text. The message is for the operator: the cause, then the setting to change."""

    def __init__(self, kind: Failure, detail: str = "", advice: str = "") -> None:
        cause, usual_advice = _WORDING[kind]
        super().__init__(f"{cause}{f' ({detail})' if detail else ''}. {advice or usual_advice}")
        self.kind = kind


# GLM's codes are bare numbers, which a message may hold by chance.
_BY_CODE = {
    "1113": Failure.NO_BALANCE,
    "1261": Failure.OVERFLOW,
    "1301": Failure.MODERATION,
    "1302": Failure.RATE_LIMITED,
    "1303": Failure.RATE_LIMITED,
    "1305": Failure.RATE_LIMITED,
}
_BY_WORDS = {
    Failure.MODERATION: re.compile(
        r"content exists risk|data_?inspection_?failed|content_filter|sensitivecontentdetected|content_policy"
    ),
    Failure.OVERFLOW: re.compile(
        r"maximum context length|context_length_exceeded|exceed_context_size|range of input length"
        r"|token length too long|exceeded model token limit|exceed max message tokens"
        r"|exceeds the (?:available )?context|prompt (?:is )?too long"
    ),
    Failure.NO_BALANCE: re.compile(r"arrearage|exceeded_current_quota|accountoverdue|insufficient balance|余额不足"),
    Failure.RATE_LIMITED: re.compile(r"rate_?limit|limit_requests|limit_burst_rate|engine_overloaded|slow_down"),
}
_BY_STATUS = {
    402: Failure.NO_BALANCE,
    408: Failure.UNAVAILABLE,
    409: Failure.UNAVAILABLE,
    413: Failure.OVERFLOW,
    429: Failure.RATE_LIMITED,
}
BY_FINISH_REASON = {
    "content_filter": Failure.MODERATION,
    "sensitive": Failure.MODERATION,
    "model_context_window_exceeded": Failure.OVERFLOW,
    "network_error": Failure.UNAVAILABLE,
    "insufficient_system_resource": Failure.UNAVAILABLE,
}


def classify(status: int, code: str, words: str) -> Failure:
    """The kind of an error body. `words` are its code, type and message, which providers agree on more than status."""
    words = words.lower()
    if code in _BY_CODE:
        return _BY_CODE[code]
    for kind, pattern in _BY_WORDS.items():
        if pattern.search(words):
            return kind
    # Billing on OpenAI, but a per-minute limit on Qwen. Only the help link in the message tells them apart.
    if "insufficient_quota" in words and "openai.com" in words:
        return Failure.NO_BALANCE
    return _BY_STATUS.get(status, Failure.MISCONFIGURED if 300 <= status < 500 else Failure.UNAVAILABLE)
