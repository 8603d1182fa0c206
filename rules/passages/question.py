"""What a question is looking for: its notions under all their names, its other words, and the kind of answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from rules.extract.words import any_of
from rules.script import plain

MAX_CHARS = 200

# How much a character matters, beside one of a known word in the clause that asks.
_UNKNOWN = 0.55
_LIGHT = 0.5
_ASIDE = 0.4

_COUNT = r"[\d一二两三四五六七八九十百千半]"
_PHONE = r"(?:电话|分机|热线|拨打|致电|手机|联系)[^。]{0,12}\d{3}|1\d{10}|\d-\d{4}"
_WANTED = [
    (any_of(asks), re.compile(answer))
    for asks, answer in (
        (
            "多久 多长时间 几[天年周] 几个?[月小]时? 几个工作日 多少[天年] 几分钟 多快",
            rf"{_COUNT} ?个?(?:工作|自然)?(?:[天日周月年]|小时|分钟)|[当次][天日月]|永久|长期|终身|立即|[天年]数|小时",
        ),
        (r"(?:电话|号码|手机号|热线|分机号?)(?:是?(?:多少|几号|啥|什么)|[发给])", _PHONE),
        ("(?:链接|网址)(?:是?(?:多少|啥|什么)|[发给]|在哪)", r"http|www|[a-z]\.[a-z]"),
        ("几号", rf"{_COUNT} ?[日号]|[月年][底初末]|第{_COUNT}+个工作日|最后"),
        ("几点", rf"{_COUNT} ?[点时]|\d:\d"),
        (
            "[什啥]么?时[候间] 何时 哪一?天 周几 星期几 几月",
            rf"{_COUNT} ?个?(?:工作)?(?:[天日周月年号点时]|小时)|\d:\d|周[一二三四五六日]|"
            "[当次][天日月年]|[月年][底初末]|[前后]",
        ),
        (
            "多少钱 多少[元块] 怎么收费 [什啥]么?价 怎么卖",
            rf"{_COUNT} ?万?[元块]|[价费额][^;]{{0,8}}\d|免费|免收|\d%|[¥￥]",
        ),
        ("几折 几个点 百分之[几多]少? 几成", rf"{_COUNT}[折成%]|分之|0\.\d"),
        ("几[次回]", rf"{_COUNT} ?[次回]|次数"),
        ("谁 哪位 哪个部门", "[由经报找向请]|负责|联系|审批|批准|经理|主管|总监|专员|部"),
        ("多少 多大 几[个台张件位份家条]?", _COUNT),
    )
]
_ASKS = re.compile("[吗么嘛呢谁啥哪几咋?]|多[少久长大]|如何|是否|能否|可否|(.)[不没]\\1|怎")
_AN_EVENT = re.compile("[上那]次|那[边个它天]|了[没吗么]有?\\W*$|哪了|了[多几]|说的|昨天")
_FILLER = any_of("""
    请问 问一?下 想问 麻烦 帮忙 帮我们? 告诉 查一?下 查查 看一?下 知道 大家 各位 咱们? 我们? 你们? 他们? 她们? 人家
    自己 别人 有人 有个 公司 这[个些种边样里]? 那[个些种边样里]? 什么样? 怎么[样办弄搞算]? 咋[办弄整样]? 如何 为什么
    为啥 哪[个些里儿种一位]? 多少 多久 多长 多大 时候 时间 几[个天年次回号点]? 是不是 能不能 可不可以 有没有 要不要
    行不行 用不用 需不需要 会不会 是否 能否 可以 可能 需要 应该 必须 还是 或者 如果 要是 假如 的话 因为 所以 但是 不过
    然后 而且 已经 正在 现在 目前 之前 以前 之后 以后 刚才 刚刚 最近 马上 今天 明天 昨天 后天 前几天 这几天 [上下]周
    [上下]个?月 早上 一般 通常 大概 到底 究竟 具体 一共 总共 一直 一下 一些 一点 一个 一阵 来着 东西 事情 情况 问题
    规定 要求 制度 政策 办法 手册 文档 文件里 相关 关于 对于 按照 根据 打算 想要 愿意 希望 觉得 发现 不小心 出来 出去
    回来 回去 起来 下来 进去 过来 过去 才能 还能 还有 没有 不是 就是 不能 不了 不到 谢谢 你好 好像 有点 那么 这么 里面
    上面 一起 直接 临时 突然 结果 算不算 [的了吗呢啊呀吧嘛哈哦啦呗么是有在要想能会得给把被让跟和与或就都]
    [也还又再才很太挺最不没啥谁咋个些去来到从向往对说做弄搞找用看问算该可之着过上下里好行但而它]
""")
_ALSO_IN_WORDS = frozenset("上下里用对到过行会能好来")
"""Filler that is also half of many a word: 上海, 下单, 对公."""
_PLAIN_CHARS = frozenset(
    "一二两三四五六七八九十百千万半多少大小前后内外中人天年月日号点次回块元钱事儿子头边点先新老完掉走拿带放出进开交发收等当刚已"
)
_RUN = re.compile(r"[\u3400-\u9fff]+|[a-z]+\d*|\d+")


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    start: int
    weight: float
    others: tuple[str, ...] = ()
    """Other words for the same thing."""
    subject: bool = False

    @property
    def places(self) -> range:
        return range(self.start, self.start + len(self.word))


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    """In plain form."""
    terms: tuple[Term, ...]
    subjects: tuple[Term, ...]
    """No passage answers the question without naming these."""
    content: dict[int, float]
    """How much each character that means something matters, by its place."""
    wanted: tuple[re.Pattern[str], ...]
    """What an answer has: a length of time for 多久, a sum for 多少钱."""
    telling: frozenset[int]
    """The places outside such words. 多少钱 alone matches every price."""
    particular: bool
    """It asks what happened on some occasion, which a handbook seldom knows."""

    @property
    def specific(self) -> bool:
        return any(answer.pattern != _COUNT for answer in self.wanted)

    @property
    def asks(self) -> bool:
        return _ASKS.search(self.text) is not None and any(term.weight > _LIGHT for term in self.terms)


def parse(text: str) -> Question:
    normal = plain(text[:MAX_CHARS])
    notions = list(_notions(normal))
    known = {place: term.weight for term in sorted(notions, key=lambda term: term.weight) for place in term.places}
    blanked = "".join(" " if place in known else char for place, char in enumerate(normal))
    filler = {place for match in _FILLER.finditer(blanked) for place in range(*match.span())}
    terms = {term.word: term for term in reversed([*notions, *_pieces(normal, set(known), filler)])}
    asking = _asking(normal)
    content = {
        place: known.get(place, 0.2 if normal[place] in _PLAIN_CHARS else _UNKNOWN) * (1 if place in asking else _ASIDE)
        for run in _RUN.finditer(normal)
        for place in range(run.start(), min(run.end(), run.start() + 2) if run[0].isascii() else run.end())
        if place not in filler and not run[0].isdigit()
    }
    wanted, rest = [], normal
    for asks, answer in _WANTED:
        rest, count = asks.subn(lambda match: " " * len(match[0]), rest)
        wanted += [answer] if count else []
    subjects = tuple(term for term in terms.values() if term.subject and term.start in asking)
    particular = any(match.start() in asking for match in _AN_EVENT.finditer(normal))
    telling = frozenset(place for place, char in enumerate(rest) if char != " ")
    return Question(normal, tuple(reversed(terms.values())), subjects, content, tuple(wanted), telling, particular)


def _notions(normal: str) -> Iterator[Term]:
    pattern, entries = _vocabulary()
    end = 0
    for match in pattern.finditer(normal):
        if match.end(1) > end:  # overlapping words both count, but not one inside another
            end = match.end(1)
            yield replace(entries[match[1]], start=match.start())


def _pieces(normal: str, known: set[int], filler: set[int]) -> Iterator[Term]:
    """With no dictionary, every pair of characters may be a word. One that cuts into a known word is not."""
    for run in _RUN.finditer(normal):
        if run[0].isascii():
            yield Term(run[0], run.start(), 0.3 if run[0].isdigit() else 1.0)
            continue
        for place in range(*run.span()):
            pair = {place, place + 1}
            if place + 1 < run.end() and not pair <= filler and len(pair & known) != 1:
                yield Term(normal[place : place + 2], place, _pair_weight(normal, pair, known, filler))
            if place not in filler and normal[place] not in _PLAIN_CHARS:
                yield Term(normal[place], place, 0.1 if place in known else 0.25)


def _pair_weight(normal: str, pair: set[int], known: set[int], filler: set[int]) -> float:
    if any(normal[place] not in _ALSO_IN_WORDS for place in pair & filler):
        return 0.2
    return 0.6 if pair & (known | filler) else 0.8


def _asking(normal: str) -> set[int]:
    """The places in the clauses that ask. The others only set the scene."""
    clauses = list(re.finditer(r"[^,。!?;\s]+\??", normal))
    asking = [clause for clause in clauses if _ASKS.search(clause[0])]
    if sum(len(_FILLER.sub("", clause[0]).strip("?")) for clause in asking) < 3:
        asking = clauses
    return {place for clause in asking for place in range(*clause.span())}


@cache
def _vocabulary() -> tuple[re.Pattern[str], dict[str, Term]]:
    entries: dict[str, Term] = {}
    for line in (files("rules.passages") / "vocabulary.txt").read_text(encoding="utf-8").splitlines():
        words = [] if line.startswith("#") else line.lstrip("!~").split()
        for word in words:
            weight = (_LIGHT if line.startswith("~") else 1) * (1 if len(word) > 1 else 0.7)
            old = entries.get(word, Term(word, 0, weight))
            others = dict.fromkeys(other for other in (*old.others, *words) if other != word)
            entries[word] = Term(word, 0, max(weight, old.weight), tuple(others), old.subject or line.startswith("!"))
    patterns = (f"(?<![a-z]){word}(?![a-z])" if word.isascii() else word for word in sorted(entries, key=len)[::-1])
    return re.compile(f"(?=({'|'.join(patterns)}))"), entries
