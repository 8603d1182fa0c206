"""Messages that say the same thing: reposts, forwards, and light rewordings.

In work talk one character tells two customers or two floors apart, so no similarity score is high enough by itself.
Two texts are the same only if they differ in punctuation, courtesies, stock synonyms, or the place of one phrase.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix
from rapidfuzz.fuzz import ratio

from rules.messages import Message, in_order
from rules.script import plain
from rules.times import find_times

MIN_RATIO = 40
"""A floor under the word lists: texts that are mostly courtesy are not judged by the little that is left."""
MIN_LENGTH = 4
"""A shorter message takes its meaning from its neighbours."""
MAX_COMPARISONS = 16
"""How many of a block's latest clusters a text is compared with."""

_STICKER = re.compile(
    r"\[(?:微笑|捂脸|抱拳|握手|玫瑰|呲牙|偷笑|愉快|强|赞|合十|加油|流泪|破涕为笑|笑哭|旺柴|憨笑|爱心|庆祝|鼓掌|胜利|奋斗|咖啡)\]"
)
# Signs stay where they carry meaning: 1.5 is not 15, -3% is not 3%, and a tick is not a cross.
_WORD = re.compile(r"(?:(?<![0-9a-z])-)?[0-9]+|[^\W\d_]+|[%+<>=≤≥≠$¥€£√×✓✔✅❌✗✘↑↓]|(?<=[0-9])[-.:/~*](?=[0-9])")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_MEDIA = re.compile(
    r"\s*\[(?:图片|照片|文件|语音|视频|表情|动画表情|链接|位置|名片|红包|小程序|聊天记录|image|photo|file|voice|video|sticker)"
)
_ACKNOWLEDGEMENT = re.compile(
    "收到|好的|好嘞|好滴|明白|了解|知道|知悉|清楚|没问题|没毛病|可以|同意|赞同|支持|谢谢|多谢|感谢|辛苦|恭喜|欢迎|马上|稍等|生日快乐|[早晚]上好|不客气"
    r"|okay|ok|thanks|thx|got it|大家|各位|老师|老板|领导|[+0-9 好嗯哦噢哈行对是的了啦啊呀哟呢已我们]"
)
_COURTESY = re.compile(
    "^(?:转发|再发一[遍次下]|再说一[遍次]|再问一?下|再次提醒|温馨提[示醒]|提醒一下|重要通知|通知(?=[:】])|同问|fwd?(?=:))|@所有人|@all"
    "|(?:各位|大家|你|您)好(?![像多几])|各位(?:同事|老师)?|请问(?:一?下)?|(?:我?想)?(?:咨询|请教|问)一下|(?:^|我?想)问下|我想(?:知道|问)|(?:有人|有?谁)知道"
    "|麻烦(?![了的大事]|$)|(?<![申邀聘宴])请(?![假客款示求])|谢谢(?:大家|各位|配合)?|多谢|(?<=[^周一])一下(?![午班])|到底(?=[怎是什哪为有能要])|究竟|[啊呀呢哈哦噢哟呗哇嘞]"
)
_SYNONYMS = {
    "怎么": "(?:应?该|(?<![需主重想])要)?(?:怎么样(?=..)|怎样(?=..)"
    "|怎么(?!还?[不没]|无法)|如何|咋)(?:才能|才可以|可以)?",
    "为什么": "为啥|为何|怎么(?=还?[不没]|无法)",
    "什么时候": "啥时候|何时|什么时间|啥时间|几时",
    "什么": "啥子?",
    "哪": "哪里|哪儿|什么地方",
    "多久": "多长时间",
    "能": "可以|能够",
    "不能": "无法|不可以|没法",
    "没": "没有",
    "已": "已经",
    "用": "使用",
    "改": "修改|更改",
    "我们": "咱们",
    "今天": "今日|今儿",
    "明天": "明日|明儿",
    "周": "星期|礼拜",
    "和": "以及|[跟与](?=.{1,12}(?:区别|关系|一样))",
    "是什么": "什么[是叫](?=..)",
    "了": "啦",
    "吗": "(?<!干)嘛$|(?<![什怎这那多要])么$",
}
_SYNONYM = re.compile("|".join(f"({pattern})" for pattern in _SYNONYMS.values()))
_STANDARD = list(_SYNONYMS)
_YES_OR_NO = re.compile("是不是|是否|(可)不可(?=以)|(能)否|(?P<verb>[能有要会])[不没](?P=verb)")
_REPORT = re.compile(r"(?:\w{1,12}了|[一-鿿]{1,10}已[一-鿿]{1,6}|[一-鿿]{1,10}(?:完[成毕]|正常|合格))\W{0,4}")
_OWN = re.compile("我(?!们)|本人")
_ASKING = re.compile(
    rf"[?吗呢么嘛啥咋哪谁几]|多[少久长]|如何|怎样|为何|何时|能否|还是|[请同]问|咨询|请教|问一?下|知道|{_YES_OR_NO.pattern}"
)
_OPEN_QUESTION = re.compile("怎么|什么|哪|多久|多少")
# A question is the same question without these. A statement is not: 发了 is not 发, and 我的 names an owner.
_LIGHT_IN_QUESTIONS = re.compile("[的了是还都]|这个|吗$")
_LIGHT = re.compile("(?<![我你他她目])的(?=.)")
_FACT = re.compile(
    "[-0-9.:/~*%]+.?|[零一二两三四五六七八九十百千万]+.?|[不没未别无非勿].?|[今明昨前后上下本][天周月年午晚早]|[a-z]+|[给比向从到把被让替欠转].?"
)


class _Wording(NamedTuple):
    letters: str
    """The text without case, width and punctuation."""
    core: str
    """The same without courtesies, and with one word for each set of synonyms."""
    block: Hashable
    """What two texts must share to be compared at all: their characters, and their facts in order."""


def same(a: str, b: str, names: Collection[str] = ()) -> bool:
    """Whether two texts say the same. `names` are people or terms that are never taken for filler."""
    pattern = _names_pattern(frozenset(names))
    first, second = _wording(a, pattern), _wording(b, pattern)
    if not (first.letters and second.letters):
        return plain(a).strip() == plain(b).strip()
    if _asks(a) != _asks(b):
        return False
    return first.letters == second.letters or (first.block == second.block and _alike(first, second))


def clusters(messages: Sequence[Message], names: Collection[str] = ()) -> list[list[Message]]:
    """The groups of two or more messages that say the same, each in time order, the earliest group first."""
    copies: dict[bytes, list[Message]] = defaultdict(list)
    for message in sorted(messages, key=in_order):
        if _stands_alone(message.text, letters := _letters(plain(message.text))):
            copies[blake2b(letters.encode(), digest_size=16).digest()].append(message)
    found = [
        part
        for group in _merge(copies.values(), _names_pattern(frozenset(names)))
        if len(group) > 1
        for part in _by_reference(group)
        if len(part) > 1
    ]
    return sorted(found, key=lambda group: in_order(group[0]))


def _merge(copies: Iterable[list[Message]], names: re.Pattern[str]) -> list[list[Message]]:
    blocks: dict[Hashable, list[tuple[_Wording, list[Message]]]] = defaultdict(list)
    for group in copies:
        wording = _wording(group[0].text, names)
        block = blocks[wording.block]
        for leader, members in block[-MAX_COMPARISONS:]:
            if _alike(leader, wording):
                members.extend(group)
                break
        else:
            block.append((wording, group))
    return [members for block in blocks.values() for _, members in block]


def _by_reference(group: list[Message]) -> Iterable[list[Message]]:
    """Parts the same words that point at different things.

    Those are 明天 said on two days, replies to two messages, 我的 from two people, a question and the statement that
    answers it, and a short report such as 发了, which tells of its own day.
    """
    parts: dict[Hashable, list[Message]] = defaultdict(list)
    for message in sorted(group, key=in_order):
        times = tuple((span.day, span.at) for span in find_times(message.text, message.time))
        quoted = message.quote.text if message.quote else None
        normal = plain(message.text).strip()
        day = message.time.date() if _REPORT.fullmatch(normal) and not _OPEN_QUESTION.search(normal) else None
        asks = _asks(normal)
        speaker = message.author if not asks and _OWN.search(normal) else None
        parts[times, message.reply_to, quoted, frozenset(message.mentions), asks, day, speaker].append(message)
    return parts.values()


def _asks(text: str) -> bool:
    """Whether a text asks, by its words or else by its mark alone, as 发了？ does."""
    return _ASKING.search(plain(text)) is not None


def _stands_alone(text: str, letters: str) -> bool:
    return len(letters) >= MIN_LENGTH and not _MEDIA.match(plain(text)) and len(_ACKNOWLEDGEMENT.sub("", letters)) > 1


def _letters(normal: str) -> str:
    words: list[str] = []
    for word in _WORD.findall(_THOUSANDS.sub("", _STICKER.sub(" ", normal))):
        if words and words[-1][-1].isdigit() and word[0].isdigit():
            words.append(" ")
        words.append(word)
    return "".join(words)


def _wording(text: str, names: re.Pattern[str]) -> _Wording:
    normal = plain(text).strip()
    core = _letters(_COURTESY.sub(" ", normal.lstrip("【[")))
    core, turned = _YES_OR_NO.subn(lambda match: match[1] or match[2] or match["verb"] or "", core)
    core = _SYNONYM.sub(lambda match: _STANDARD[(match.lastindex or 1) - 1], core)
    if turned:
        core = core.removesuffix("吗") + "吗"
    if _OPEN_QUESTION.search(core):
        core = _LIGHT_IN_QUESTIONS.sub("", core)
    core = _LIGHT.sub("", core)
    facts = tuple(names.findall(normal)), tuple(_FACT.findall(core))
    return _Wording(_letters(normal), core, ("".join(sorted(core)), facts))


def _alike(a: _Wording, b: _Wording) -> bool:
    """For two texts of one block."""
    shared = ratio(sorted(a.letters), sorted(b.letters))
    return len(a.core) > 1 and shared >= MIN_RATIO and _one_move_apart(a.core, b.core)


def _one_move_apart(a: str, b: str) -> bool:
    """报销怎么提 and 怎么提报销 are. Two things that trade places, as in 北京飞上海 and 上海飞北京, are not."""
    head = Prefix.similarity(a, b)
    end = len(a) - Postfix.similarity(a[head:], b[head:])
    # The moved phrase may begin or end like its neighbour, which hides a character of it in the common part.
    return any(a[i:j] in b[i:j] * 2 for i in (head, max(head - 1, 0)) for j in (end, end + 1))


@lru_cache(maxsize=32)
def _names_pattern(names: frozenset[str]) -> re.Pattern[str]:
    longest_first = sorted((plain(name) for name in names if name), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
