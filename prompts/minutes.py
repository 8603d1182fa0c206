"""The minutes prompt: a Reading goes in, and the model's reply comes back as checked Findings."""

from collections.abc import Mapping
from dataclasses import dataclass

from prompts.budget import Prompt
from prompts.lines import Transcript, inline, people, preamble
from prompts.minutes_reply import label, parse
from prompts.replies import UnusableReply
from prompts.templates import Template
from rules.checks import review
from rules.checks.wording import without_reasons
from rules.ledger import Action, Item, Kind, Status
from rules.reading import Findings, Reading

MAX_ITEM_CHARS = 120

_ENOUGH_TO_JUDGE = 3
_STATUS = {
    Status.DONE: "已完成",
    Status.CANCELLED: "已取消",
    Status.OVERTURNED: "已推翻",
    Status.SETTLED: "已解决",
    Status.WITHDRAWN: "已否决",
}
_DOUBTS = {
    Action.DONE: "是否完成",
    Action.CANCELLED: "是否取消",
    Action.DUE_MOVED: "是否改期",
    Action.REASSIGNED: "是否换人",
    Action.REOPENED: "是否返工",
    Action.OVERTURNED: "是否推翻",
    Action.SETTLED: "是否解决",
    Action.ANSWERED: "是否已答",
    Action.CREATED: "是否成立",
}
_HEADINGS = {Kind.TODO: "待办", Kind.DECISION: "结论", Kind.CONFLICT: "分歧", Kind.QUESTION: "问题"}
_ANSWERED = "已答的问题"


@dataclass(frozen=True)
class MinutesPrompt(Prompt):
    reading: Reading
    transcript: Transcript

    def read(self, reply_text: str) -> Findings:
        """What the reply adds to the ledger, once checked against the messages. Raises UnusableReply."""
        reply = parse(reply_text, self.transcript, self.reading.roster)
        findings = review(self.reading, reply.claims, reply.topics)
        findings.warnings[:0] = reply.warnings
        entries, kept = len(reply.claims) + len(reply.topics), len(findings.steps) + len(findings.topics)
        if entries >= _ENOUGH_TO_JUDGE and kept * 3 < entries:
            # The rest of such a reply deserves no trust either, and the rules will read the messages better.
            raise UnusableReply(f"The messages support only {kept} of the reply's {entries} entries.")
        return findings


def build(reading: Reading, template: Template) -> MinutesPrompt:
    """The prompt for one reading, whose ID and card numbers the caller has already masked."""
    transcript = Transcript(reading.roster, reading.sources)
    earlier = transcript.write_apart(reading.earlier)
    context = transcript.write(reading.context)
    unread = transcript.write(reading.messages)
    sections = [
        f"【台账】\n{_ledger(reading, transcript) or '空'}",
        f"【旧消息】\n{earlier}" if earlier else "",
        f"【上文，已处理】\n{context}" if context else "",
        f"【新消息】\n{unread}",
    ]
    system = f"{template.text}\n{preamble(reading.roster, reading.glossary)}"
    return MinutesPrompt(system, "\n".join(filter(None, sections)), reading, transcript)


def _ledger(reading: Reading, transcript: Transcript) -> str:
    names = people(reading.roster)
    lines = []
    for heading in (*_HEADINGS.values(), _ANSWERED):
        items = sorted(
            (item for item in reading.items if _heading(item, reading) == heading), key=lambda item: item.key
        )
        lines += [heading] if items else []
        for item in items:
            state = _provisional(item, transcript) if item.key in reading.provisional else _state(item)
            text = without_reasons(item.text) if item.kind is Kind.DECISION else item.text.rstrip("？")
            lines.append(f"{label(item.key)} {inline(text, MAX_ITEM_CHARS)}{_terms(item, names)}{state}")
    return "\n".join(lines)


def _heading(item: Item, reading: Reading) -> str:
    """Answered questions are many, so they share a heading in place of a mark on each."""
    answered = item.status is Status.ANSWERED and item.key not in reading.provisional
    return _ANSWERED if answered else _HEADINGS[item.kind]


def _terms(item: Item, names: Mapping[int, str]) -> str:
    if item.kind is not Kind.TODO:
        return ""
    owner = "无人" if item.owner is None else names.get(item.owner, "无人")
    if item.due is None or item.status is not Status.OPEN:
        return f" {owner}"
    if item.due.day is None:
        return f" {owner} {inline(item.due.text, 30)}"
    return f" {owner} {item.due.day.month}/{item.due.day.day}" + (f" {item.due.at:%H:%M}" if item.due.at else "")


def _state(item: Item) -> str:
    if item.status in _STATUS:
        return f"<{_STATUS[item.status]}>"
    return f"<待确认{_DOUBTS[item.doubt.action]}>" if item.doubt and item.doubt.action in _DOUBTS else ""


def _provisional(item: Item, transcript: Transcript) -> str:
    numbers = dict.fromkeys(str(number) for seq in item.created.evidence if (number := transcript.number(seq)))
    return f"<暂定，据{','.join(numbers)}>"
