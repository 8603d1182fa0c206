"""A run: the making of one output, with every model call that it took."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Protocol, TypeVar
from uuid import uuid4

from bot.app import App
from bot.groups import Group
from bot.model import Failure, ModelError
from prompts.replies import UnusableReply
from prompts.templates import Template
from storage import runs
from storage.database import Session
from storage.tables.runs import RunRow

T = TypeVar("T")


class Prompt(Protocol):
    @property
    def system(self) -> str: ...
    @property
    def user(self) -> str: ...
    @property
    def tokens(self) -> int: ...


@dataclass
class Call:
    model: str
    prompt_name: str
    prompt_version: str
    system: str
    user: str
    reply: str | None = None
    error: str | None = None
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    seconds: float = 0.0


class Run:
    """Every model call goes through a run, so that each is limited and recorded alike."""

    def __init__(self, app: App, group: Group, kind: str, request: dict[str, Any] | None = None) -> None:
        self.id = uuid4().hex[:16]
        self.app = app
        self.group = group
        self.kind = kind
        self.request = request or {}
        self.calls: list[Call] = []
        self.warnings: list[str] = []
        self._started = app.clock()
        self._timer = time.monotonic()

    @property
    def usage(self) -> dict[str, int]:
        return {
            "calls": len(self.calls),
            "prompt_tokens": sum(call.prompt_tokens for call in self.calls),
            "completion_tokens": sum(call.completion_tokens for call in self.calls),
        }

    def ask(
        self,
        template: Template,
        prompt: Prompt,
        read: Callable[[str], T],
        *,
        model: str | None = None,
        timeout: float | None = None,
        retry: bool = True,
    ) -> T:
        """What `read` makes of the model's reply. Raises ModelError or UnusableReply. Hold no transaction meanwhile."""
        call = Call(
            model or self.app.model_settings.model or "", template.name, template.version, prompt.system, prompt.user
        )
        try:
            return read(self._complete(call, prompt.tokens, timeout))
        except (ModelError, UnusableReply) as error:
            call.error = str(error)
            # A reply that hit the output cap would hit it again.
            if not retry or call.cut_off or (isinstance(error, ModelError) and error.kind is not Failure.EMPTY):
                raise
        self.warnings.append(f"The model was asked again: {call.error}")
        return self.ask(template, prompt, read, model=model, timeout=timeout, retry=False)

    def _complete(self, call: Call, tokens: int, timeout: float | None) -> str:
        if self.app.model is None:
            raise ModelError(Failure.MISCONFIGURED, "no model is named")
        self.calls.append(call)
        began = time.monotonic()
        try:
            done = self.app.model.complete(
                call.system, call.user, model=call.model, timeout=timeout, expected_tokens=tokens
            )
        finally:
            call.seconds = round(time.monotonic() - began, 3)
        call.reply, call.cut_off, call.cached_tokens = done.text, done.cut_off, done.cached_tokens
        call.prompt_tokens, call.completion_tokens = done.prompt_tokens, done.completion_tokens
        return done.text

    def store(self, session: Session, mode: str, output: str = "") -> None:
        """Write the run as it stands. A later call replaces the record."""
        usage = self.usage
        row = RunRow(
            id=self.id,
            group_id=self.group.id,
            kind=self.kind,
            started=self._started,
            seconds=round(time.monotonic() - self._timer, 3),
            mode=mode,
            request=self.request,
            output=output,
            calls=[asdict(call) for call in self.calls],
            warnings=list(self.warnings),
            prompt_tokens=usage["prompt_tokens"],
            completion_tokens=usage["completion_tokens"],
        )
        runs.save(session, row)

    def save(self, mode: str, output: str) -> None:
        with self.app.db.write() as session:
            self.store(session, mode, output)
