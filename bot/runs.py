"""A run: the making of one output, with every model call that it took."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any, TypeVar
from uuid import uuid4

from bot.app import App
from bot.groups import Group
from bot.guards.budget import Budget
from bot.guards.slots import Priority, slot
from bot.model import Failure, ModelClient, ModelError
from bot.operations import logs, tally
from prompts.budget import Prompt, estimate_tokens
from prompts.replies import UnusableReply
from prompts.templates import Template
from storage import runs
from storage.database import Session
from storage.tables.runs import RunRow

T = TypeVar("T")
SHADOW = "shadow"
"""The kind of a candidate's run."""
_NOT_BILLED = (Failure.UNAVAILABLE, Failure.RATE_LIMITED, Failure.NO_BALANCE, Failure.MISCONFIGURED)
_watched: ContextVar[list["Run"] | None] = ContextVar("watched", default=None)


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
    instructions: int = 0
    """How many characters at the start of `system` are the template's, so that a replay can swap them."""


@contextmanager
def watching() -> Iterator[list["Run"]]:
    """The runs that this thread starts within the block, stored or not."""
    started: list[Run] = []
    token = _watched.set(started)
    try:
        yield started
    finally:
        _watched.reset(token)


class Run:
    """Every model call goes through a run, so that each is limited and recorded alike."""

    def __init__(self, app: App, group: Group, kind: str, request: dict[str, Any] | None = None) -> None:
        self.id = uuid4().hex[:16]
        self.app = app
        self._service = app.host or app
        self.group = group
        self.kind = kind
        self.request = request or {}
        self.calls: list[Call] = []
        self.warnings: list[str] = []
        self._started = app.clock()
        self._timer = time.monotonic()
        logs.note(request_id=self.id, group=group.id)
        if (watched := _watched.get()) is not None:
            watched.append(self)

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
        """What `read` makes of the model's reply. Hold no transaction meanwhile.

        Raises UnusableReply or ModelError, which is a LimitError if a guard stopped the call. A `timeout` says that
        somebody is waiting.
        """
        call = Call(
            model or self.app.model_settings.model or "", template.name, template.version, prompt.system, prompt.user
        )
        call.instructions = len(template.text) if prompt.system.startswith(template.text) else 0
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
        budget = Budget(self.app, self.group, shadow=self.kind == SHADOW)
        budget.reserve(tokens)
        billed = tokens  # unless we learn better: a call that timed out was still paid for
        try:
            with slot(
                self._service, self._priority(timeout), timeout or self.app.model_settings.model_timeout
            ) as waited:
                reply = self._send(self.app.model, call, tokens, timeout and timeout - waited)
            billed = (call.prompt_tokens or tokens) + (call.completion_tokens or estimate_tokens(reply))
        except ModelError as error:
            billed = 0 if error.kind in _NOT_BILLED else tokens
            raise
        finally:
            budget.correct(billed - tokens)
        return reply

    def _priority(self, timeout: float | None) -> Priority:
        if self.kind == SHADOW:
            return Priority.SHADOW
        return Priority.WAITED_FOR if timeout or self.kind == "answer" else Priority.BACKGROUND

    def _send(self, client: ModelClient, call: Call, tokens: int, timeout: float | None) -> str:
        self.calls.append(call)
        began = time.monotonic()
        try:
            done = client.complete(call.system, call.user, model=call.model, timeout=timeout, expected_tokens=tokens)
        except ModelError as error:
            call.seconds = round(time.monotonic() - began, 3)
            tally.model_called(self._service, error.kind, call.seconds, 0, 0)
            raise
        call.seconds = round(time.monotonic() - began, 3)
        tally.model_called(self._service, "ok", call.seconds, done.prompt_tokens, done.completion_tokens)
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
        if output:  # without one, it is still reading
            tally.run_ended(self.app, self.kind, mode, seconds=row.seconds, warnings=len(self.warnings), **usage)

    def save(self, mode: str, output: str) -> None:
        with self.app.db.write() as session:
            self.store(session, mode, output)
