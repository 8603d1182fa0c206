"""Chats as text: copied from a chat window, mailed, or exported by QQ and chatlog."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from bot.importers.blocks import Block, blocks
from bot.importers.bodies import plain_media, split_quote, without_company
from bot.importers.draft import Draft, Found, Layout, Title
from bot.importers.headers import NAME_THEN_TIME, TIME_THEN_NAME, Form, Header, choose_form, header
from bot.importers.native import MAX_TEXT
from bot.importers.notes import Problem, shown
from bot.importers.source import Text
from bot.importers.stamps import Stamp
from rules.messages import Quote

_SAMPLE_LINES = 600
_QQ_NAME = re.compile(r"(?:【[^】]*】)?(?P<name>.*?)(?:\((?P<id>\d{5,12})\)|<(?P<mail>[^<>]+@[^<>]+)>)?")
_CHATLOG_NAME = re.compile(r"(?P<name>.*?)(?:\((?P<id>我|[A-Za-z0-9_@.-]+)\))?(?: ?\[(?P<room>.+)\([^()]+\)\])?")
_TITLE = re.compile(
    r"#? ?[《【]?(?P<name>[^，。：:]{0,40}?)[》】]?(?:(?<=群)|(?<=群[》】])| ?的?(?:聊天|群聊)记录(?:导出)?)"
)
_SIGNATURE = re.compile(r"(?:发自我的|Sent from my ).{2,20}|从我的.{2,20}发送")
_ESCAPE = re.compile(r"\\([-\\`*_{}\[\]()#+.!~>|&\"'])")


def paste_layout(text: Text) -> Layout | None:
    chosen = choose_form(text.head.split("\n")[:_SAMPLE_LINES])
    if chosen is None:
        return None
    form, recurring = chosen
    paste = _Paste(
        form,
        chatlog=bool(re.search(r"\((?:我|wxid_\w{1,40})\) ", text.head)),
        feishu="查看原消息记录" in text.head[:1000],
        mail="聊天记录如下" in text.head[:1000],
    )
    return Layout(form.name, lambda: paste.read(blocks(text.lines(), form, recurring)))


@dataclass(frozen=True, slots=True)
class _Paste:
    form: Form
    chatlog: bool
    feishu: bool
    mail: bool

    def read(self, found: Iterator[Block]) -> Iterator[Found]:
        day, room = Stamp(), None
        for block in found:
            if block.too_long:
                yield Problem(block.line, f"text: longer than {MAX_TEXT} characters", "内容太长")
                continue
            if block.header:
                if draft := self._draft(block, block.header, day, room):
                    yield draft
                    if draft.room and not room:
                        yield Title(draft.room)
                continue
            if block.day:
                day = block.day if block.day.has_day else day._replace(clock=block.day.clock)
            if block.title:
                room = block.title
                yield Title(room)
            yield from self._stray(block)

    def _stray(self, block: Block) -> Iterator[Found]:
        """Text that belongs to no message. At the very top, one line of it may be the group's name."""
        first = block.line + len(block.opening)
        lines = [(first + index, line.strip()) for index, line in enumerate(block.body) if line.strip()]
        if lines and not block.opening:
            title = _TITLE.fullmatch(lines[0][1][:100])
            if title or self.feishu:
                yield Title(title["name"] if title else lines[0][1].lstrip("# "))
                del lines[0]
        if lines:
            (start, text), end = lines[0], lines[-1][0]
            english, chinese = (f" up to line {end}", f"到第{end}行") if end > start else ("", "")
            yield Problem(
                start,
                f'the text{english} has no sender: "{shown(text)}"',
                f"“{shown(text)}”{chinese}看不出是谁说的",
            )

    def _draft(self, block: Block, found: Header, day: Stamp, room: str | None) -> Draft | None:
        name, sender_id, named_room = self._sender(found.name)
        if name == "系统消息":
            return None
        body = "\n".join(line.rstrip() for line in [found.text, *block.body]).strip()
        if self.mail and _SIGNATURE.fullmatch((parts := body.rpartition("\n"))[2]) and parts[0]:
            body = parts[0].rstrip()
        if self.feishu:
            body = _ESCAPE.sub(r"\1", body)
        text, quote, quoted_when = self._split(body)
        fields = {"sender": name, "sender_id": sender_id, "text": plain_media(text), "quote": quote}
        when: object = found.stamp or found.when or day
        if found.stamp and not found.stamp.has_day:
            when = day._replace(clock=found.stamp.clock)
        return Draft(block.line, when, fields, named_room or room, quoted_when)

    def _sender(self, name: str) -> tuple[str, str | None, str | None]:
        """The display name, the account's id and the group's name."""
        if self.form is TIME_THEN_NAME and (qq := _QQ_NAME.fullmatch(name)):
            account = qq["id"] or qq["mail"]
            return qq["name"].strip() or account or name, account, None
        if self.chatlog and (log := _CHATLOG_NAME.fullmatch(name)):
            return log["name"].strip() or log["id"] or name, None if log["id"] == "我" else log["id"], log["room"]
        return without_company(name.removeprefix("·").strip() or name), None, None

    def _split(self, body: str) -> tuple[str, Quote | None, str | None]:
        """The text, its quote, and when the quoted message was sent."""
        lines = body.split("\n")
        quoted = [line[1:].strip() for line in takewhile(lambda line: line.startswith(">"), lines)]
        if quoted and (source := header(NAME_THEN_TIME, quoted[0])):
            quote = Quote(plain_media("\n".join(quoted[1:])), self._sender(source.name)[0])
            return "\n".join(lines[len(quoted) :]).strip(), quote, source.when if source.stamp else None
        return *split_quote(body), None
