"""Sending a stored prompt again. It goes straight to the client, so that nothing is stored, charged or posted."""

import json
from collections.abc import Iterator
from difflib import unified_diff

from bot.app import App
from bot.errors import UserError
from bot.model import Completion, ModelError
from bot.runs import Call
from prompts.replies import UnusableReply, read_json
from prompts.templates import Template


def rerun(app: App, call: Call, model: str | None = None, template: Template | None = None) -> Iterator[str]:
    """The lines of a report on how the new reply differs. `template` replaces the stored instructions."""
    if app.model is None:
        raise UserError("A replay needs a model: set GUANJIA_MODEL")
    if template and not call.instructions:
        raise UserError(
            f"This {call.prompt_name} prompt does not start with its instructions, so they cannot be swapped"
        )
    system = template.text + call.system[call.instructions :] if template else call.system
    model = model or call.model
    try:
        done = app.model.complete(system, call.user, model=model)
    except ModelError as error:
        raise UserError(str(error)) from None
    version = template.version if template else call.prompt_version
    yield f"--- stored: {call.model}, prompt {call.prompt_version}, {_tokens(call)}"
    yield f"+++ replay: {model}, prompt {version}, {_tokens(done)}"
    before = _lines(call.reply) if call.reply is not None else [f"(no reply: {call.error})"]
    yield from list(unified_diff(before, _lines(done.text), lineterm=""))[2:] or ["The reply is the same."]


def _tokens(call: Call | Completion) -> str:
    return f"{call.prompt_tokens}+{call.completion_tokens} tokens"


def _lines(reply: str) -> list[str]:
    """One entry a line where the reply is JSON, so that its layout makes no difference."""
    try:
        value = read_json(reply).value
    except UnusableReply:
        return reply.splitlines()
    return [
        f"{name}: {json.dumps(entry, ensure_ascii=False, sort_keys=True)}"
        for name, entries in sorted(value.items())
        for entry in (entries if isinstance(entries, list) else [entries])
    ]
