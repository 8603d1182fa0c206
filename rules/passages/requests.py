"""Recognising what members ask of the documents themselves: a list of them, or a contract's key terms."""

import re
from collections.abc import Sequence

from rules.script import plain
from rules.tokens import tokens

_MAX_CHARS = 100
_POLITE = "(?:请问?|麻烦你?|能不能|可以|帮我们?|帮忙|给我|你|再){0,3}"
_PAPERS = "(?:参考)?(?:文档|文件|资料)"
_CONTRACT = "(?:合同|协议|合约)书?"
_LIST = re.compile(
    rf"{_POLITE}(?:群里|本群|这个群|咱们?|现在|目前|都|已经?|这里){{0,3}}"
    rf"(?:(?:有|存了|收录了|上传了)(?:哪些|什么|啥|几份){_PAPERS}|(?:看看|看一?下|列出|列一?下|查看)?(?:所有|全部)?{_PAPERS}(?:列表|清单|目录|都?有哪些)"
    rf"|(?:列出|列一?下)(?:所有|全部)?{_PAPERS})[呀啊呢吗]?"
)
_LOOK = "(?:看|审[核查阅]?|过|读|分析|总结|提取|梳理|检查|核对|把关|整理|review)(?:一?下|一遍|看|审)?"
_POINTS = "的?(?:要点|重点|关键条款|主要条款|核心条款|关键信息|摘要|风险点?|有没有问题|有(?:什么|啥)?(?:问题|风险|坑))"
_THIS = re.compile("这[份个]?|那[份个]|刚才|刚刚|刚|上面|最[新近]|上传|发|的|一?下|[和跟与]|我们?")
_REVIEW = re.compile(
    rf"{_POLITE}{_LOOK}(?P<a>.{{0,40}}?){_CONTRACT}(?:docx|pdf|txt)?(?:{_POINTS})?[吧呗吗]?(?:谢谢)?"
    rf"|(?P<b>.{{0,40}}?){_CONTRACT}(?:docx|pdf|txt)?(?:{_POINTS}(?:是什么|有哪些|提取)?|{_POLITE}{_LOOK})[吧呗吗]?(?:谢谢)?"
)
_LOOK_AT_IT = re.compile(rf"{_LOOK}|要点|条款|风险|问题")


def wants_list(text: str) -> bool:
    return _LIST.fullmatch(_letters(text)) is not None


def wanted_contract(text: str) -> str | None:
    """The words that name the contract to review: empty for 这份合同, and None for any other request."""
    match = _REVIEW.fullmatch(_letters(text))
    return _THIS.sub("", match["a"] or match["b"] or "") if match else None


def wants_a_look(text: str) -> bool:
    """Said with a contract attached, 帮忙看看 needs no more words."""
    return _LOOK_AT_IT.search(_letters(text)) is not None


def best_named(words: str, descriptions: Sequence[str]) -> int | None:
    """The index of the first description that has most of the words, if any has half of them."""
    wanted = set(tokens(words))
    shares = [len(wanted & set(tokens(plain(description)))) / len(wanted) for description in descriptions if wanted]
    return shares.index(max(shares)) if shares and max(shares) >= 0.5 else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain(text)) if len(text) <= _MAX_CHARS else ""
