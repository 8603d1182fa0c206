"""Chats as JSON: our own form, ChatLab, chatlog and WeCom's archive."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import lru_cache
from itertools import islice
from typing import Any

from bot.importers.archive import archive_message
from bot.importers.bodies import FILE, LINK, PICTURE, STICKER, VIDEO, VOICE, marked
from bot.importers.columns import Columns, type_code
from bot.importers.draft import Draft, Found, Layout, Title
from bot.importers.jsonstream import MESSAGE_LIST, Value, is_comment, json_document, json_lines
from bot.importers.notes import BadRecordError, Problem
from bot.importers.source import Text

Record = dict[str, Any]

_DIALECTS = {"wecom-archive": '"msgtime"', "chatlab": '"chatlab"', "chatlog": '"talker"'}
_CHATLAB_MEDIA = {"1": PICTURE, "2": VOICE, "3": VIDEO, "4": FILE, "5": STICKER, "7": LINK}
_CHATLAB_NOTICE, _CHATLAB_RECALL = "80", "81"


def json_layout(text: Text) -> Layout | None:
    filled = (line for line in map(str.strip, text.head.split("\n")) if line and not is_comment(line))
    head = list(islice(filled, 50))
    if not head:
        return None
    start = "".join(head[:2])
    one_a_line = 2 * sum(bool(re.match(r"\{\s*[\"']", line)) for line in head) >= len(head)
    if re.match(r"\[\s*[{\]]", start) or (start[0] == "{" and (not one_a_line or _opens_document(head[0]))):
        values, name = json_document, "json"
    elif one_a_line:
        values, name = json_lines, "jsonl"
    else:
        return None
    name = next((dialect for dialect, key in _DIALECTS.items() if key in text.head[:2000]), name)
    return Layout(name, lambda: _read(values(text)))


def _opens_document(line: str) -> bool:
    return bool(MESSAGE_LIST.search(line)) and not re.search(r'"(?:time|msgtime)"', MESSAGE_LIST.split(line)[0])


def _read(values: Iterable[Value | Problem]) -> Iterator[Found]:
    titled = False
    for item in values:
        if isinstance(item, Problem):
            yield item
            continue
        line, record = item
        if not isinstance(record, dict):
            yield Problem(line, "a message must be a JSON object", "不是一条消息")
            continue
        if not titled and (title := _title(record)):
            titled = True
            yield Title(title)
        try:
            if draft := _draft(line, record):
                yield draft
        except BadRecordError as error:
            yield error.at(line)


def _title(record: Record) -> str | None:
    title = record.get("talkerName")
    if record.get("_type") == "header":
        title = _inner(record, "meta").get("name") or record.get("name") or record.get("title")
    return title if isinstance(title, str) else None


def _inner(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _draft(line: int, record: Record) -> Draft | None:
    if record.get("_type") in ("header", "member"):
        return None
    if "msgid" in record and ("msgtime" in record or "action" in record):
        return _archived(line, record)
    if "timestamp" in record and ("accountName" in record or "platformMessageId" in record or "_type" in record):
        return _chatlab(line, record)
    columns = _columns(tuple(record))
    if record.keys() >= {"time", "sender", "text"} or not (columns.is_chat and columns.is_timed):
        return Draft(line, record.get("time"), record)
    row = list(record.values())
    if any(isinstance(row[columns.positions[role][0]], list | dict) for role in ("sender", "text")):
        raise BadRecordError("the sender and the text must be strings", "发送人或内容的格式不对")
    return columns.draft(line, row, _chatlog_contents(record))


@lru_cache(maxsize=16)
def _columns(keys: tuple[str, ...]) -> Columns:
    return Columns(keys)


def _archived(line: int, record: Record) -> Draft | None:
    message = archive_message(record)
    if message is None:
        return None
    if not record.get("roomid"):
        raise BadRecordError("a private message, which is never imported", "这是私聊消息，不会导入")
    values = {field.name: getattr(message, field.name) for field in fields(message)}
    return Draft(line, message.time, values, str(record["roomid"]))


def _chatlab(line: int, record: Record) -> Draft | None:
    kind, text, id = type_code(record.get("type")), record.get("content") or "", record.get("platformMessageId")
    sender = record.get("sender")
    values = {"sender": record.get("groupNickname") or record.get("accountName") or sender, "sender_id": sender}
    if kind == _CHATLAB_RECALL and id:
        # The notice takes the place, and the id, of the message that it withdraws.
        return Draft(line, record["timestamp"], values | {"recalls": id})
    if kind in (_CHATLAB_NOTICE, _CHATLAB_RECALL):
        return None
    if (mark := _CHATLAB_MEDIA.get(kind)) and not str(text).startswith(mark):
        text = marked(mark, text) if mark in (FILE, LINK, VOICE) else mark
    values |= {"id": id, "text": text, "reply_to": record.get("replyToMessageId")}
    return Draft(line, record["timestamp"], values)


def _chatlog_contents(record: Record) -> Record:
    contents = _inner(record, "contents")
    if refer := _inner(contents, "refer"):
        text = refer.get("content") or (PICTURE if refer.get("type") == 3 else "")
        # Go writes an unknown time as the year 1.
        time = None if str(refer.get("time")).startswith("0001") else refer.get("time")
        return {"quote": {"text": text, "sender": refer.get("senderName") or refer.get("sender"), "time": time}}
    if contents.get("title") and not record.get("content"):
        return {"text": marked(FILE if record.get("subType") == 6 else LINK, contents["title"], contents.get("url"))}
    return {}
