"""Bringing a group's ledger up to date, by the model where there is one and by the rules otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import accumulate

from bot.delivery.alerts import alert
from bot.guards.budget import Budget
from bot.guards.settings import LimitError
from bot.guards.slots import BusyError
from bot.minutes import briefing
from bot.minutes.briefing import Briefing
from bot.minutes.rejections import without_rejected
from bot.model import Failure, ModelError
from bot.runs import Run
from bot.shadow.order import order_shadow
from prompts import minutes as minutes_prompt
from prompts.budget import estimate_tokens
from prompts.replies import UnusableReply, read_json
from prompts.templates import Template
from rules.checks.names import strangers
from rules.extract import extract
from rules.ledger import Action, Origin, Step
from rules.messages import Message
from rules.reading import Findings
from storage import groups, ledger, members, messages
from storage.database import Session
from storage.tables.messages import Reader

HORIZON = timedelta(days=30)
"""Older messages are only searched, unless minutes of their period are asked for."""
RULES_PART = 5000
REPLY_TOKENS_PER_MESSAGE = 18
PROMPT_TOKENS_PER_ITEM = 250
MAX_SPLITS = 24
"""How often one run halves a part that the provider refused or could not fit."""
MAX_FAILURES = 2
MAX_RACES = 3
HURRIED_CALLS = 2
MAX_ROSTER_BY_MENTION = 200


@dataclass
class Progress:
    incomplete: bool = False
    """A reply was cut short, so something may be missing."""


def catch_up(run: Run, now: datetime, since: datetime | None = None, *, hurry: float | None = None) -> Progress:
    """Read the group's unread messages up to `now`. It always succeeds, since the rules read what the model does not.

    `hurry` is for somebody who is waiting: the seconds that a model call may take. The model then reads only new
    messages, in two calls at most, and gets no second try.
    """
    reader = _Reader(run, min(since or now, now - HORIZON), now, hurry)
    if run.app.model:
        if hurry is None:
            reader.by_model(Reader.RULES, max_failures=1)
        reader.by_model(Reader.NOBODY, max_failures=MAX_FAILURES if hurry is None else 1)
    while reader.by_rules(RULES_PART, Reader.RULES):
        pass
    return reader.progress


class _Reader:
    def __init__(self, run: Run, start: datetime, now: datetime, hurry: float | None) -> None:
        self.progress = Progress()
        self._run, self._app, self._group = run, run.app, run.group
        self._start, self._now, self._hurry = start, now, hurry
        self._budget = run.app.model_settings.input_budget
        self._splits = 0

    def by_rules(self, size: int, mark: Reader) -> bool:
        """Read the next part of the unread messages. False when there are none."""
        while True:
            with self._app.db.read() as session:
                version = ledger.version(session, self._group)
                part = messages.read_by(session, self._group, Reader.NOBODY, self._start, self._now, size)
                if not part:
                    return False
                brief = briefing.for_rules(session, self._group, part, self._now)
            if not self._enrol(brief) and self._commit(version, brief, extract(brief.reading), mark):
                return True

    def by_model(self, pending: Reader, max_failures: int) -> None:
        """Read what `pending` read last, in consecutive parts.

        Rereading and new messages never share a part, so a day that the model cannot manage does not block the next.
        """
        template = self._app.template("minutes")
        largest = size = self._app.model_settings.output_budget // REPLY_TOKENS_PER_MESSAGE
        failures = races = 0
        while failures < max_failures and races < MAX_RACES and (prepared := self._prepare(template, pending, size)):
            if self._hurry and len(self._run.calls) >= HURRIED_CALLS:
                return
            version, brief, prompt = prepared
            if self._enrol(brief):
                continue
            part = brief.reading.messages
            try:
                findings = self._run.ask(template, prompt, prompt.read, timeout=self._hurry, retry=not self._hurry)
            except LimitError as error:
                self._give_way(error)
                return
            except (ModelError, UnusableReply) as error:
                kind = error.kind if isinstance(error, ModelError) else None
                if self._may_split(kind, prompt.tokens, part):
                    size = len(part) // 2 if kind is Failure.MODERATION else size
                    continue
                refused = len(part) == 1 and kind is Failure.MODERATION
                self._fall_back(error, pending, part, refused=refused)
                failures, size = (failures, largest) if refused else (failures + 1, size)
                continue
            self.progress.incomplete |= read_json(self._run.calls[-1].reply or "").lost
            failures = 0
            races += not self._commit(version, brief, findings, Reader.MODEL)

    def _enrol(self, brief: Briefing) -> bool:
        """Make members of those who are @-mentioned before they have spoken, so that they can own a todo."""
        roster = brief.reading.roster
        names = strangers((message.text for message in brief.reading.messages), roster)
        if not (names := names[: max(0, MAX_ROSTER_BY_MENTION - len(roster))]):
            return False
        with self._app.db.write() as session:
            if groups.get(session, self._group.id, lock=True) is None:
                return False
            people = members.People(session, self._group, members.NO_PLATFORM)
            known = {member.id for member in roster}
            return not known.issuperset([people.identify(name).id for name in names])

    def _prepare(
        self, template: Template, pending: Reader, size: int
    ) -> tuple[int, Briefing, minutes_prompt.MinutesPrompt] | None:
        """The next part that fits the budget, with the ledger version that it rests on."""
        with self._app.db.read() as session:
            version = ledger.version(session, self._group)
            part = messages.read_by(session, self._group, pending, self._start, self._now, size)
            rationed = bool(part) and pending is Reader.RULES
            spare = self._spare(session) if rationed else self._budget
            room = min(self._budget, spare)
            costs = accumulate(estimate_tokens(message.text) for message in part)
            part = part[: max(1, sum(cost < room for cost in costs))]
            while part:
                brief = briefing.for_model(
                    session, self._group, part, self._now, self._budget // PROMPT_TOKENS_PER_ITEM
                )
                prompt = minutes_prompt.build(brief.reading, template)
                if prompt.tokens <= room or len(part) == 1:
                    return None if rationed and prompt.tokens > spare else (version, brief, prompt)
                part = part[: max(1, int(len(part) * 0.9 * room / prompt.tokens))]
        return None

    def _spare(self, session: Session) -> int:
        """The tokens that rereading may still take today: half the budget, less what the new messages will need."""
        budget = Budget(self._app, self._group)
        new = messages.read_by(session, self._group, Reader.NOBODY, self._start, self._now, RULES_PART)
        needed = sum(estimate_tokens(message.text) + REPLY_TOKENS_PER_MESSAGE for message in new)
        return budget.limit // 2 - budget.spent(session) - needed

    def _give_way(self, error: LimitError) -> None:
        self._run.warnings.append(f"The rules stood in for the model: {error}")
        if isinstance(error, BusyError):
            text = "同时进行的模型调用已达上限，纪要暂由规则模式整理，之后会自动重读。"
            alert(self._app, self._group, "busy", f"{text}\n如果经常发生，请调高 GUANJIA_MODEL_CALLS。")

    def _may_split(self, kind: Failure | None, tokens: int, part: Sequence[Message]) -> bool:
        if kind not in (Failure.MODERATION, Failure.OVERFLOW) or len(part) == 1 or self._splits >= MAX_SPLITS:
            return False
        self._splits += 1
        if kind is Failure.OVERFLOW:
            self._budget = tokens * 6 // 10
            self._run.warnings.append("The prompt did not fit, so it was split: check GUANJIA_MODEL_CONTEXT.")
        return True

    def _fall_back(self, error: Exception, pending: Reader, part: Sequence[Message], *, refused: bool) -> None:
        which = f"message {part[0].id}" if len(part) == 1 else f"messages {part[0].id} to {part[-1].id}"
        self._run.warnings.append(f"The rules read {which} instead of the model: {error}")
        self._run.save("rules", "")  # the caller may store nothing, and the failed call is worth a look
        if pending is Reader.NOBODY:
            self.by_rules(len(part), Reader.REFUSED if refused else Reader.RULES)
        elif refused:
            with self._app.db.write() as session:
                messages.mark_read(session, self._group, [part[0].seq], Reader.REFUSED)
        if not refused:
            alert(
                self._app,
                self._group,
                "model",
                f"模型调用失败，纪要暂由规则模式整理，恢复后会自动重读。\n原因：{error}",
            )

    def _commit(self, version: int, brief: Briefing, findings: Findings, mark: Reader) -> bool:
        """False if the ledger moved during the reading, which is then void."""
        group, part = self._group, brief.reading.messages
        seqs = [message.seq for message in part]
        new = _respecting_members(brief, without_rejected(brief.reading, findings.steps))
        try:
            with self._app.db.write() as session:
                ledger.advance(session, group, expected=version)
                if mark is Reader.MODEL:
                    ledger.supersede(session, group, _replaced(brief, new))
                    ledger.drop_rule_topics(session, group, part[0].time, part[-1].time, set(seqs))
                ids = ledger.append(session, group, new, self._run.id)
                ledger.add_topics(session, group, findings.topics)
                messages.mark_read(session, group, seqs, mark)
                self._run.warnings += findings.warnings
                if mark is Reader.MODEL:  # a kill before the run ends must not lose what the model was asked
                    self._run.store(session, "model")
                    stored = [replace(step, id=number) for step, number in zip(new, ids, strict=True)]
                    order_shadow(session, self._run, brief.reading, stored)
                elif new:  # a later correction is kept with the run that made the item
                    self._run.store(session, "rules")
        except ledger.LedgerMovedError:
            return False
        return True


def _respecting_members(brief: Briefing, steps: Sequence[Step]) -> list[Step]:
    """A provisional item that a member has acted on is real, whatever the model thinks of it."""
    acted_on = {item.key for item in brief.reading.items if any(step.origin is Origin.MEMBER for step in item.steps)}
    return [step for step in steps if not (step.action is Action.WITHDRAWN and step.key in acted_on)]


def _replaced(brief: Briefing, new: Sequence[Step]) -> list[Step]:
    """The rules' steps that give way. A provisional item that the model passes over in silence stays as it is."""
    mentioned = {step.key for step in new}
    recreated = {step.key for step in new if step.action is Action.CREATED}
    passed_over = brief.reading.provisional - mentioned
    return [
        step
        for step in brief.rule_steps
        if step.key not in passed_over and (step.action is not Action.CREATED or step.key in recreated)
    ]
