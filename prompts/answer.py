"""The one prompt of an answer, and reading its reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from prompts.budget import Prompt
from prompts.lines import Transcript, day_label, inline, people, preamble, without_annotations
from prompts.passages import NOTHING_SHOWN, Shown
from prompts.replies import UnusableReply, read_json
from prompts.templates import Template
from rules.members import Member, Roster
from rules.messages import Message, in_order
from rules.passages.excerpts import Excerpt
from rules.routing import Route

MAX_REQUEST_CHARS = 600
MAX_ANSWER_CHARS = 1200
MAX_MEMBERS = 30
MAX_GLOSSARY = 30
_KINDS = {Route.PROGRESS: "进展", Route.LOOKUP: "查询", Route.MINUTES: "纪要"}
_NUMBER = re.compile(r"\d{1,6}")


class Said(NamedTuple):
    """The model's answer, not yet checked."""

    found: bool
    text: str = ""
    cited: tuple[int, ...] = ()
    """Message seqs."""
    excerpts: tuple[Excerpt, ...] = ()
    """The documents' own sentences for what it quoted."""


@dataclass(frozen=True)
class Material:
    request: str
    route: Route
    asker: Member
    today: date
    roster: Roster
    glossary: Sequence[str]
    messages: Sequence[Message]
    ledger: Sequence[str] = ()
    """A line for each item."""
    earlier: Sequence[str] = ()
    """The asker's questions before this one."""
    quoted: str = ""
    """What the request quotes."""
    passages: Shown = NOTHING_SHOWN


@dataclass(frozen=True)
class AnswerPrompt(Prompt):
    transcript: Transcript
    passages: Shown

    def read(self, reply: str) -> Said:
        value, lost = read_json(reply)
        found, text = value.get("found"), value.get("answer")
        if found in (False, "false"):
            return Said(found=False)
        if lost or not isinstance(text, str) or not text.strip():
            raise UnusableReply("The reply holds no whole answer.")
        if len(text) > MAX_ANSWER_CHARS:
            raise UnusableReply(f"The answer is longer than {MAX_ANSWER_CHARS} characters.")
        numbers = map(int, _NUMBER.findall(str(value.get("msgs", ""))))
        cited = dict.fromkeys(message.seq for number in numbers for message in self.transcript.messages(number))
        lines = (inline(without_annotations(line), MAX_ANSWER_CHARS) for line in text.replace("**", "").splitlines())
        excerpts = self.passages.read(value.get("docs")) if self.passages.passages else []
        return Said(True, "\n".join(filter(None, lines)), tuple(cited), tuple(excerpts))


def build(material: Material, template: Template) -> AnswerPrompt:
    roster, glossary = _mentioned(material)
    transcript = Transcript(material.roster)
    asker = people(material.roster).get(material.asker.id) or inline(material.asker.name, 24)
    sections = [
        preamble(roster, glossary),
        "\n".join(["【台账】", *(inline(line, 160) for line in material.ledger)]) if material.ledger else "",
        material.passages.text,
        f"【消息】\n{transcript.write(sorted(material.messages, key=in_order)) or '（无）'}",
        f"【今天】{day_label(material.today)}",
        f"【提问人之前问过】{'；'.join(inline(text, 100) for text in material.earlier)}" if material.earlier else "",
        f"【提问引用】{inline(material.quoted, 300)}" if material.quoted else "",
        f"【类型】{_KINDS.get(material.route, '其他')}",
        f"【提问】{asker}:{inline(material.request, MAX_REQUEST_CHARS)}",
    ]
    return AnswerPrompt(template.text, "\n".join(filter(None, sections)), transcript, material.passages)


def _mentioned(material: Material) -> tuple[Roster, list[str]]:
    """Of a large group's members and terms, those that occur."""
    said = "\n".join([material.request, *(message.text for message in material.messages)])
    glossary = [term for term in material.glossary if term in said][:MAX_GLOSSARY]
    if len(material.roster) <= MAX_MEMBERS:
        return material.roster, glossary
    named = dict.fromkeys(member for naming in material.roster.find(said) for member in naming.members)
    return Roster(list(named)[:MAX_MEMBERS]), glossary
