"""The documents' part in an answer: what they say, where, and what the chat has since said otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.answers.request import Reply
from bot.app import App
from bot.delivery.post import Line, Post, Section
from bot.documents import search
from bot.groups import Group
from bot.minutes import wording
from prompts import passages
from rules.fusion import fused
from rules.messages import Message, in_order
from rules.passages.amendments import amends, topic
from rules.passages.excerpts import Excerpt, excerpts
from rules.passages.question import Question, parse
from rules.passages.ranking import Ranked
from rules.tokens import tokens
from storage import documents, messages
from storage.database import Session
from storage.search import MESSAGES

BY_RULES = "（规则模式）"
DIFFERS = "群里另有说法，与文档不一致，请确认以哪个为准："
PROMPT_TOKENS = 2400
_PASSAGES = 60
_NEAR = 0.5
"""The least score of a passage that makes the documents worth a prompt's tokens."""
_POSTINGS = 200
_MAX_AMENDMENTS = 2
_AMENDMENT_CHARS = 100


@dataclass(frozen=True)
class Consulted:
    app: App
    group: Group
    now: datetime
    question: Question
    ranked: Sequence[Ranked]
    alike: Sequence[int] = ()
    """The keys of passages that are near in meaning."""

    def joined(self, chat: Reply, note: str = BY_RULES) -> Reply:
        """With no model: the rules' reply from the chat, with the documents' answer in its place or before it."""
        found = excerpts(self.question, self.ranked)
        amendments = self.amendments(found)
        answered = chat.status == "ok"
        if not found or (answered and not amendments and not any(item.sure for item in self.ranked[:3])):
            return chat
        lines = self.cited(found, amendments)
        if answered and not amendments:
            return self._reply(chat, [*lines, Line("群里的相关记录：")], found, chat.post.sections)
        return self._reply(chat, [*lines, Line(note)], found)

    def for_prompt(self, tokens: int = PROMPT_TOKENS) -> passages.Shown:
        """For a model, which reads past wording: as much as fits, and less where nothing comes near."""
        near = bool(self.ranked) and self.ranked[0].score >= _NEAR
        by_key = {item.candidate.key: item for item in self.ranked}
        worded = [key for key, item in by_key.items() if near or item.score]
        ranked = [by_key[key] for key in fused(worded, self.alike) if key in by_key]
        return passages.show(ranked, tokens if near else tokens // 3, self.group.mask)

    def cited(self, found: Sequence[Excerpt], amendments: Sequence[Message]) -> list[Line]:
        """The quotations with their places, then the messages that say otherwise."""
        lines = []
        for excerpt in found:
            lines += [Line(f"{excerpt.citation}："), *(Line(text) for text in excerpt.text.split("\n"))]
        lines += [Line(DIFFERS)] if amendments else []
        for message in amendments:
            text = " ".join(self.group.mask(message.text).split())
            text = text if len(text) <= _AMENDMENT_CHARS else f"{text[:_AMENDMENT_CHARS]}…"
            lines.append(
                Line(f"· {text}（{message.sender} {wording.moment(message.time, self.now.date())}）", (message.seq,))
            )
        return [replace(line, text=self.group.mask(line.text)) for line in lines]

    def amendments(self, found: Sequence[Excerpt]) -> list[Message]:
        """The newest messages that contradict these quotations, in time order."""
        if not found:
            return []
        with self.app.db.read() as session:
            added = {d.name: self.group.local(d.added) for d in reversed(documents.visible(session, self.group))}
            contrary = {
                message
                for excerpt in found
                for message in self._on_topic(session, f"{excerpt.where} {excerpt.text}")
                if amends(
                    self.question, excerpt.text, message.text, later=message.time > added.get(excerpt.name, self.now)
                )
            }
        return sorted(contrary, key=in_order)[-_MAX_AMENDMENTS:]

    def _on_topic(self, session: Session, quotation: str) -> list[Message]:
        words = {word for term in topic(self.question, quotation) for word in search.indexed(term)}
        seqs = {seq for word in words for seq in MESSAGES.holding(session, self.group, tokens(word), _POSTINGS)}
        return [message for message in messages.by_seq(session, self.group, seqs).values() if message.time <= self.now]

    @staticmethod
    def _reply(chat: Reply, lines: list[Line], found: Sequence[Excerpt], rest: Sequence[Section] = ()) -> Reply:
        return replace(chat, post=Post(None, [Section(None, lines), *rest]), status="ok", sources=sources(found))


def consult(app: App, group: Group, text: str, now: datetime, alike: Sequence[int] = ()) -> Consulted:
    """Search the documents for a question. It costs one query where there are none."""
    with app.db.read() as session:
        ranked = search.find(session, group, text, _PASSAGES, alike)
    return Consulted(app, group, now, parse(text), ranked, alike)


def sources(found: Sequence[Excerpt]) -> list[str]:
    """For `Reply.sources`."""
    return list(dict.fromkeys(excerpt.name for excerpt in found))
