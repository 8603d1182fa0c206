"""Records with named columns: the rows of a table, and JSON objects in another program's terms."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import Any

from bot.importers.bodies import FILE, MEDIA, PICTURE, STICKER, VIDEO, VOICE, authored, marked, plain_media, split_quote
from bot.importers.draft import Draft
from bot.importers.notes import BadRecordError
from bot.importers.stamps import Stamp, read_stamp

# Where a table has several columns for one role, the first that is filled in wins. Row numbers (序号, localId, seq)
# are left out on purpose: they differ between exports.
_HEADINGS = {
    "time": "time 时间 发送时间 消息时间 发言时间 聊天时间 日期时间 strtime datetime sendtime senttime sentat msgtime "
    "timestamp 时间戳 createtime createdat 创建时间 messagetime",
    "date": "date 日期 发送日期 发言日期 消息日期 day",
    "sender": "群昵称 groupnickname sendername 发送人 发送者 发言人 发言者 发信人 发件人 说话人 发送人姓名 发送人昵称 "
    "发送者昵称 姓名 名字 remark nickname 昵称 accountname displayname sender from speaker author name "
    "username user 成员 用户 用户名 用户昵称 人员 who",
    "text": "text 内容 消息内容 聊天内容 发言内容 消息 正文 文本 发言 聊天记录 信息 strcontent content message msg "
    "body messagetext messagecontent",
    "id": "消息id 消息编号 msgid messageid msgsvrid platformmessageid id",
    "sender_id": "senderid 发送人id 发送者id 用户id userid wxid 微信号",
    "reply_to": "replyto replytoid replytomessageid 回复id 回复消息id",
    "quote": "quote 引用 引用内容",
    "mentions": "mentions 提及",
    "recalls": "recalls",
    "type": "type 类型 消息类型 msgtype",
    "subtype": "subtype",
    "room": "群名 群名称 群聊名称 群聊 groupname chatname talkername roomid",
}
_ROLES = {heading: (role, rank) for role, names in _HEADINGS.items() for rank, heading in enumerate(names.split())}
_WECHAT_TYPES = {"3": PICTURE, "34": VOICE, "43": VIDEO, "47": STICKER, "42": "[名片]", "48": "[位置]", "49": FILE}
_NOTICES = {"10000", "10002", "系统消息", "系统", "system", "拍一拍"}
_REPLIES = {"57", "引用消息"}
_RECALL = re.compile(r'["“]?([^"“”]{1,64}?)["”]? ?撤回了一条消息')
_EXCEL_EPOCH = datetime(1899, 12, 30)


class Columns:
    """Which positions of a row hold which part of a message."""

    def __init__(self, headings: Iterable[object]) -> None:
        self.headings = [_heading(str(heading or "")[:100]) for heading in headings]
        self.positions: dict[str, list[int]] = {}
        for (role, _), position in sorted((_ROLES[h], i) for i, h in enumerate(self.headings) if h in _ROLES):
            self.positions.setdefault(role, []).append(position)
        # WeChat's own database has the account's id under "sender", beside the names.
        senders = self.positions.get("sender", [])
        if "subtype" in self.positions and len(senders) > 1 and self.headings[senders[-1]] == "sender":
            self.positions.setdefault("sender_id", senders[-1:])

    @property
    def is_chat(self) -> bool:
        return "sender" in self.positions and "text" in self.positions

    @property
    def is_timed(self) -> bool:
        return "time" in self.positions or "date" in self.positions

    def draft(self, line: int, row: list[Any], extra: Mapping[str, Any] | None = None) -> Draft | None:
        """The row's message, or None for a notice."""
        cells = {role: _first(row, positions) for role, positions in self.positions.items()}
        kind, text = type_code(cells.get("type", "")), str(cells["text"])
        fields = {role: cells.get(role) for role in ("sender", "sender_id", "reply_to", "quote", "recalls")}
        fields["id"] = self._id(cells.get("id", ""))
        fields["mentions"] = re.findall(r"[^,，、;\[\]\"']*[^,，、;\[\]\"'\s]", str(cells.get("mentions", ""))[:2000])
        if kind in _NOTICES or cells["sender"] == "系统消息":
            # WeChat replaces a recalled message with a notice under the same id.
            recall = _RECALL.fullmatch(text)
            if not (recall and fields["id"]):
                return None
            fields = {"sender": recall[1], "recalls": fields["id"]}
        elif min(self.positions["text"]) >= len(row):
            raise BadRecordError("the row has too few columns", "这一行缺了几列")
        else:
            fields |= self._content(text, kind, type_code(cells.get("subtype", "")))
        return Draft(line, self._when(cells), fields | dict(extra or {}), str(cells.get("room", "")) or None)

    def _id(self, value: object) -> str | None:
        text = _whole(str(value))
        # A spreadsheet rounds long ids to 1.03E+18, which many messages would share.
        if text in ("", "0") or re.fullmatch(r"-?\d[.,]?\d*[eE]\+\d+", text[:40]):
            return None
        row_number = self.headings[self.positions["id"][0]] == "id" and text.isdecimal() and len(text) < 9
        return None if row_number and "reply_to" not in self.positions else text

    def _content(self, text: str, kind: str, subtype: str) -> dict[str, Any]:
        if kind in _REPLIES or subtype in _REPLIES:
            reply, found, quoted = text.partition("\n引用：")
            return {"text": reply.strip(), "quote": authored(quoted)} if found else {"text": text}
        mark = _WECHAT_TYPES.get(kind) if "subtype" in self.positions else MEDIA.get(kind)
        if mark and (not text or text.startswith("<")):
            title = re.search(r"<title>(?:<!\[CDATA\[)?([^<\]]{1,200})", text)
            return {"text": marked("[链接]" if kind == "49" and subtype != "6" else mark, title and title[1])}
        text, quote = split_quote(text)
        return {"text": plain_media(text)} | ({"quote": quote} if quote else {})

    def _when(self, cells: Mapping[str, Any]) -> object:
        if not self.is_timed:
            return Stamp()
        day, clock = (_from_excel(cells.get(role, "")) for role in ("date", "time"))
        if day == "" or clock == "":
            return day or clock
        stamp = read_stamp(clock)
        return stamp if stamp.has_day else read_stamp(day)._replace(clock=stamp.clock)


def type_code(value: object) -> str:
    """A message's type, even where a spreadsheet has made 10000 into 10000.0 or 10,000."""
    return _whole(str(value).lower())


def _whole(text: str) -> str:
    if len(text) < 40 and (number := re.fullmatch(r"(\d+|\d{1,3}(?:[\s,.]\d{3})+)(?:\.0)?", text)):
        return re.sub(r"\D", "", number[1])
    return text


@lru_cache(maxsize=1024)
def _heading(text: str) -> str:
    """The known name in a heading such as "Sender_Name", "时间（北京）" or "内容/Text"."""
    whole = re.sub(r"[\W_]", "", text.lower())
    first = re.sub(r"[\W_]", "", re.split(r"[(（/\n]", text.lower())[0])
    return whole if whole in _ROLES else first


def _first(row: list[Any], positions: list[int]) -> Any:
    for position in positions:
        value = row[position] if position < len(row) else None
        value = value.strip() if isinstance(value, str) else value
        if value not in (None, ""):
            return value
    return ""


def _from_excel(value: object) -> object:
    """A cell that has lost its date format shows days since 1900, and a time as a fraction of a day."""
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    if isinstance(value, datetime) and value.year <= 1900:
        return value.time()
    if not re.fullmatch(r"0[.,]\d{1,20}|[3-7]\d{4}(?:[.,]\d{1,20})?", text := str(value)):
        return value
    days = float(text.replace(",", "."))
    moment = _EXCEL_EPOCH + timedelta(seconds=round(days * 86400))
    return moment.time() if days < 1 else moment.date() if moment.time() == time() else moment
