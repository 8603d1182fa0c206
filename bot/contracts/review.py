"""One review: the rules read the contract, and a model, if there is one, gets a single call to do better."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bot.app import App, system_clock
from bot.delivery.post import Line, Post, Section
from bot.documents.errors import DocumentError
from bot.documents.readers import Content
from bot.groups.config import GroupConfig
from bot.minutes.scratch import scratch
from bot.model import ModelError, ModelSettings
from bot.runs import Run
from bot.settings import Settings
from prompts import contract as contract_prompt
from prompts.replies import UnusableReply
from rules.contracts.arithmetic import Problem
from rules.contracts.cues import LABELS
from rules.contracts.terms import MAX_CHARS, Reading, Terms

_MAX_PROBLEMS = 10


@dataclass(frozen=True)
class Review:
    name: str
    terms: Terms
    problems: Sequence[Problem]
    mode: Literal["rules", "model"]
    run: Run

    @property
    def found(self) -> bool:
        return any(self.terms.fields.values())

    @property
    def json(self) -> dict[str, Any]:
        return {
            "request_id": self.run.id,
            "mode": self.mode,
            "fields": {
                field.value: quotation and {"quote": quotation.quote, "where": quotation.where}
                for field, quotation in self.terms.fields.items()
            },
            "amount_mismatch": self.terms.amount_mismatch,
            "warnings": [problem.english for problem in self.problems] + self.run.warnings,
            "usage": self.run.usage,
        }

    @property
    def post(self) -> Post:
        """What needs attention comes first. Private numbers are not yet masked."""
        if not self.found:
            return Post.of(f"《{self.name}》里没有找到合同条款，它看起来不是一份合同。", self.run.id)
        fields = self.terms.fields
        missing = "、".join(LABELS[field] for field, quotation in fields.items() if quotation is None)
        notes = [problem.chinese for problem in self.problems] + ([f"没有找到这些条款：{missing}"] if missing else [])
        sections = [Section("请留意", [Line(f"· {note}") for note in notes])] if notes else []
        for field, quotation in fields.items():
            if quotation:
                title = f"{LABELS[field]}（{quotation.where}{'，节选' if quotation.partial else ''}）"
                sections.append(Section(title, [Line(line) for line in quotation.shown.split("\n")]))
        basis = "以下均为原文摘录，签署前请核对全文" + ("（规则模式）" if self.mode == "rules" else "")
        return Post(f"《{self.name}》合同要点", [Section(None, [Line(basis)]), *sections], self.run.id)


def review(run: Run, name: str, content: Content) -> Review:
    """Stores nothing. Raises DocumentError for a text too long to be one contract."""
    if sum(len(block.text) for block in content.blocks) > MAX_CHARS:
        raise DocumentError(
            f"The contract is too large: the limit is {MAX_CHARS:,} characters. Take its annexes out.",
            f"合同太长，超过了{MAX_CHARS // 10_000}万字，请去掉附件后再发。",
        )
    reading = Reading(content.blocks)
    by_model = run.app.model is not None and _amend(run, reading)
    terms = reading.terms()
    problems = [*unread_pages(content), *terms.problems[:_MAX_PROBLEMS]]
    return Review(name, terms, problems, "model" if by_model else "rules", run)


def review_unstored(
    settings: Settings, model_settings: ModelSettings, name: str, content: Content, host: App | None = None
) -> Review:
    """A review outside any group, of which the database keeps no text. `host` is the service that asks for it."""
    with scratch(settings, model_settings, GroupConfig(), host.clock if host else system_clock, host) as place:
        return review(Run(place.app, place.group, "contract"), name, content)


def unread_pages(content: Content) -> list[Problem]:
    pages = [str(page) for page in content.scanned_pages]
    english = f"These pages are scanned images, and were not read: {', '.join(pages)}."
    return [Problem(english, f"第{'、'.join(pages)}页是扫描图片，没有读到内容")] if pages else []


def _amend(run: Run, reading: Reading) -> bool:
    template = run.app.template("contract")
    prompt = contract_prompt.build(reading, template, run.app.model_settings.input_budget, run.group.mask)
    try:
        located = run.ask(template, prompt, prompt.read, retry=False)
    except (ModelError, UnusableReply) as error:
        run.warnings.append(f"The rules read the contract, since the model did not: {error}")
        return False
    if prompt.abridged:
        run.warnings.append("The contract exceeds GUANJIA_MODEL_CONTEXT, so the model saw only its likeliest clauses.")
    run.warnings += located.warnings
    reading.amend(located.spans)
    return True
