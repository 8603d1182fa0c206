"""The lines that open a message in pasted text, and which form of them a paste uses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bot.importers.notes import BadRecordError
from bot.importers.stamps import DAY, STAMP, Stamp, read_stamp

# No pattern sees more of a line than this, which bounds the time that each takes.
LONGEST = 200

_WHEN = rf"(?P<when>{STAMP})"
_BRACKETED = rf"[\[【(（]?(?>{_WHEN})[\]】)）]?"
_NAME = r"(?P<name>\S(?:.{0,118}?[^\s:：])??)"
_SPEAKER = r"(?P<name>[^\s:：](?:[^:：]{0,38}?[^\s:：])??)"
_COLON = r"\s?(?P<colon>[:：])(?!//|(?<=\d.)\d)"


class Form(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    inline: bool = False
    """The text starts on the header's own line."""

    @property
    def timed(self) -> bool:
        return "when" in self.pattern.groupindex


NAME_THEN_TIME = Form("name-time", re.compile(rf"{_NAME}\s{{1,8}}[\[(（]?{_WHEN}[\])）]?[:：]?$"))
TIME_THEN_NAME = Form("time-name", re.compile(rf"\[?{_WHEN}\]?\s{{1,8}}{_NAME}[:：]?$"))
NAME_ABOVE_TIME = Form("name-above-time", re.compile(rf"{_WHEN}$"))
NAME_ALONE = Form("name-above-text", re.compile(rf"{_SPEAKER}{_COLON}$"))
NAME_AND_TEXT = Form("name-text", re.compile(rf"{_SPEAKER}{_COLON}"), inline=True)
# Where two forms fit the same lines, the earlier wins.
FORMS = (
    Form("time-name-text", re.compile(rf"{_BRACKETED}\s{{0,8}}(?:- )?{_SPEAKER}{_COLON}"), inline=True),
    Form("name-time-text", re.compile(rf"{_SPEAKER}\s{{0,8}}[\s\[【(（](?>{_WHEN})[\]】)）]?\s?[:：]"), inline=True),
    NAME_THEN_TIME,
    TIME_THEN_NAME,
    NAME_ABOVE_TIME,
    NAME_ALONE,
    NAME_AND_TEXT,
)

_BANNER = re.compile(
    r"消息记录（此消息记录为文本格式.*|={64}|消息分组[:：].*|Dear[:：]|.?查看原消息记录.*"
    r"|消息对象[:：](?P<qq>.+)|微信群[\"“](?P<ios>.+)[\"”]的聊天记录如下.?|(?P<mail>.+?) ?在?微信群?上的聊天记录如下.*"
)
_DAY_LINE = re.compile(
    rf"(?P<rule>[-—–=─*]{{2,40}})?\s{{0,8}}[\[【]?(?P<when>{STAMP}|{DAY})[\]】]?\s{{0,8}}[-—–=─*]{{0,40}}"
)
_PUNCTUATION = re.compile(r"[，。！？；：,!?;:“”\"「」]|^>")
# What stands before a colon in ordinary writing.
_LABEL = re.compile(
    r".{0,4}(?:时间|日期|地点|地址|电话|链接|密码|账号|金额|价格|单价|数量|主题|标题|内容|备注|注意"
    r"|说明|原因|问题|结论|建议|要求|进度|状态|方案|计划|目标|背景|结果|风险|待办|事项|议程|通知|提醒"
    r"|补充|附件|名称|编号|单号|型号|规格|版本|方式|人员"
    r"|负责人|联系人|参会人|收件人|截止|预算|合计|总结|纪要|会议号|步骤|影响|情况|安排|如下"
    r"|引用/回复消息)[一二三四五\dA-C]?"
    r"|注|附|另|另外|例如|比如|群名|成员|引用|回复|[今明昨后]天|[今明昨]日|[本上下]周|[上下]午"
    r"|(?:周|星期)[一二三四五六日天末]|第.{1,3}[点条步项]"
    r"|(?i:p\.?s\.?|note|todo|re|fyi|tips?|q\d?|a\d|time|date|subject|link|url|tel|error|warning|https?)"
    r"|(?:\d{1,2}[.、)）]|[一二三四五六七八九十]、|[-*•·#@(（①-⑩{\[<]).*|[\d\W]{1,4}"
)
_SENTENCE = re.compile(r"[的是了吗呢请把说]|一下|以下|[\u4e00-\u9fff]{11}|(?:\S+ ){4}|[={}]")


@dataclass(frozen=True)
class Header:
    name: str
    when: str | None
    text: str = ""
    colon: str = ""

    @cached_property
    def stamp(self) -> Stamp | None:
        try:
            return read_stamp(self.when) if self.when else None
        except BadRecordError:
            return None

    @cached_property
    def shape(self) -> tuple[object, ...]:
        """What one program writes alike in all its headers."""
        if self.when is None:
            return (self.colon,)
        return bool(re.search(r"\d[-/.月]\d{1,2}\D|, \d{4}", self.when)), self.when.count(":"), self.name[0] == "·"

    @property
    def is_label(self) -> bool:
        """Without a time beside it, this is never a speaker."""
        return self.when is None and bool(_LABEL.fullmatch(self.name) or _PUNCTUATION.search(self.name))

    @property
    def is_wordy(self) -> bool:
        """More likely part of a sentence, though a nickname can be anything."""
        return bool((_PUNCTUATION if self.when else _SENTENCE).search(self.name))


def header(form: Form, line: str, before: Sequence[str] = ()) -> Header | None:
    """The header that `line` is, or completes together with a name in the lines before it."""
    if ":" not in line and "：" not in line:
        return None
    stripped = line.strip()
    if (len(stripped) > LONGEST and not form.inline) or not (match := form.pattern.match(stripped[:LONGEST])):
        return None
    if form is NAME_ABOVE_TIME:
        above = next((earlier for earlier in reversed(before[-2:]) if earlier.strip()), "")
        name = above.strip()
        # An indented header belongs to a chat that was forwarded inside a message.
        nested = name.startswith("·") and above[0].isspace()
        return Header(name, match["when"]) if 0 < len(name) <= 64 and not nested else None
    parts = match.groupdict()
    found = Header(match["name"], parts.get("when"), stripped[match.end() :].strip(), parts.get("colon", ""))
    return None if found.is_label or (found.when and re.fullmatch(DAY, found.name)) else found


def banner(line: str) -> str | None:
    """For a line that an exporter adds, the group's name in it, or an empty string. Otherwise None."""
    match = _BANNER.fullmatch(line.strip()) if len(line) <= LONGEST else None
    return (match["qq"] or match["ios"] or match["mail"] or "").strip() if match else None


def day_line(line: str) -> tuple[Stamp, bool] | None:
    """For a line that holds only a date or a time: its stamp, and whether it is set between rules."""
    match = _DAY_LINE.fullmatch(line.strip()) if len(line) <= LONGEST else None
    if not match or (re.fullmatch(r"\d\d?[-/.]\d\d?", match["when"]) and not match["rule"]):
        return None
    try:
        return read_stamp(match["when"]), bool(match["rule"])
    except BadRecordError:
        return None


def choose_form(lines: list[str]) -> tuple[Form, set[str]] | None:
    """The form of these lines' headers, and the names that recur in them.

    Messages hold lists and agendas that look like other forms, so the form that comes first wins, not the commonest.
    """
    lines = ["" if banner(line) is not None else line for line in lines]
    found = {form: _headers(form, lines) for form in FORMS}
    likely = {form: [index for index, seen in found[form] if not seen.is_wordy] for form in FORMS}
    forms = [form for form in FORMS if len(likely[form]) > 1]
    if not forms:
        # A single message has to open the text, or any page with a colon in it would be a chat.
        forms = [form for form in FORMS if found[form] and _opens(lines, found[form][0][0], form)]
        likely = {form: [found[form][0][0]] for form in forms}
    most_timed = max((len(likely[form]) for form in forms if form.timed), default=0)
    forms = [form for form in forms if form.timed or len(likely[form]) >= most_timed]
    if not forms:
        return None
    best = min(forms, key=lambda form: likely[form][0] - (form is NAME_ABOVE_TIME))
    names = Counter(seen.name for _, seen in found[best])
    return best, {name for name, count in names.items() if count > 1}


def _headers(form: Form, lines: list[str]) -> list[tuple[int, Header]]:
    found = ((index, header(form, line, lines[max(index - 2, 0) : index])) for index, line in enumerate(lines))
    return [(index, seen) for index, seen in found if seen and (seen.text or not form.inline)]


def _opens(lines: list[str], index: int, form: Form) -> bool:
    before = sum(bool(line.strip()) for line in lines[:index])
    if not form.timed:
        seen = header(form, lines[index])
        if before or not seen or seen.is_wordy:
            return False
    return before <= 3 and (form.inline or any(line.strip() for line in lines[index + 1 :]))
