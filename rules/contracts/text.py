"""A contract as one text, cut into sentences that know their clause. Every quotation is a slice of that text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rules.contracts.money import Sum, figure, sums
from rules.passages.blocks import Block, sentences
from rules.passages.outline import Heading, outline, run_in_title, title_of
from rules.passages.quoting import Searchable
from rules.passages.tables import headed
from rules.script import plain

MAX_QUOTE = 600

_MONEY_HEADER = re.compile(r"金额|[价费款额]|[小合总]计|元|租金|报酬|小写")
_BARE_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?|\d{1,13}(?:\.\d{1,6})?")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, a heading or a table row."""

    start: int
    end: int
    normal: str
    """In plain form."""
    position: int
    """Of its block."""
    path: tuple[Heading, ...]
    titles: tuple[str, ...]
    """In plain form, outermost first: those of its clauses, and any that its paragraph begins with."""
    heads: bool
    headers: str | None
    """In plain form. None unless it is a table row."""
    sums: tuple[Sum, ...]


@dataclass(frozen=True, slots=True)
class Span:
    """Sentences `first` to `last`, both included."""

    first: int
    last: int

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.first, self.last + 1))

    def holds(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last


class Contract:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.title = title_of(blocks)
        self.text = "\n".join(block.text for block in blocks)
        self.sentences = list(_sentences(blocks))

    def quote(self, span: Span) -> str:
        return self.text[self.sentences[span.first].start : self.sentences[span.last].end].strip()

    def fits(self, span: Span) -> bool:
        return self.sentences[span.last].end - self.sentences[span.first].start <= MAX_QUOTE

    def where(self, span: Span) -> str:
        """The clause's number or, where the contract has none, its heading or paragraph."""
        first, last = self.sentences[span.first], self.sentences[span.last]
        shared = [one for one, other in zip(first.path, last.path, strict=False) if one == other]
        opening, closing = _numbered(first.path), _numbered(last.path)
        if opening and opening[0] in shared:
            return _clause(_numbered(shared))
        if opening and closing:
            return f"{_clause(opening[:1])}至{_clause(closing[:1])}"
        if any(sentence.path and sentence.path[0].number for sentence in self.sentences[span.last :]):
            return "合同开头"
        return f"“{shared[-1].title}”部分" if shared else f"第{first.position + (not self.title)}段"

    def locate(self, quotation: str) -> Span | None:
        """The whole sentences that hold a quotation."""
        if (found := self._searchable.locate(quotation)) is None:
            return None
        starts = [sentence.start for sentence in self.sentences]
        return Span(bisect_right(starts, found[0]) - 1, bisect_right(starts, found[1] - 1) - 1)

    @cached_property
    def _searchable(self) -> Searchable:
        return Searchable(self.text)


def _sentences(blocks: Sequence[Block]) -> Iterator[Sentence]:
    offset = 0
    for position, (item, pairs) in enumerate(zip(outline(blocks), headed(blocks), strict=True)):
        text, normal = item.block.text, plain(item.block.text)
        own = "" if item.path and item.path[-1].position == position else run_in_title(text)
        titles = tuple(plain(title).replace(" ", "") for title in (*(h.title for h in item.path), own) if title)
        headers = None if pairs is None else plain(" ".join(header for header, _ in pairs))
        for start, end in [(0, len(text))] if pairs is not None and len(text) <= MAX_QUOTE else sentences(text):
            words = normal[start:end]
            found = sorted([*sums(words), *_bare_sums(words, pairs or ())], key=lambda item: item.start)
            yield Sentence(
                offset + start, offset + end, words, position, item.path, titles, item.heads, headers, tuple(found)
            )
        offset += len(text) + 1


def _bare_sums(words: str, pairs: Sequence[tuple[str, str]]) -> Iterator[Sum]:
    """In a table, the header or the row's first cell says that a number is money, and in what unit."""
    for header, cell in pairs:
        label, number = header if _MONEY_HEADER.search(header) else pairs[0][1], plain(cell)
        counts = re.search("数量|序号|比例|期[次数]|%", header)
        if _BARE_NUMBER.fullmatch(number) and _MONEY_HEADER.search(label) and not counts and number in words:
            start = words.rfind(number)
            yield Sum(start, start + len(number), figure(number, "万" if "万元" in label else None))


def _numbered(path: Sequence[Heading]) -> list[Heading]:
    """Articles are numbered through the whole contract, so their chapter goes without saying."""
    numbered = [heading for heading in path if heading.number]
    articles = [depth for depth, heading in enumerate(numbered) if heading.number.endswith(("条", "條"))]
    return numbered[articles[0] :] if articles and not numbered[0].number.startswith("附") else numbered


def _clause(path: Sequence[Heading]) -> str:
    numbers = [heading.number.replace(" ", "").rstrip("、.．") for heading in path]
    if dotted := [number for number in numbers if "." in plain(number) and not numbers[0].startswith("附")]:
        return f"第{dotted[-1]}条"
    top = numbers[0] if numbers[0].startswith(("第", "附")) else f"第{numbers[0]}条"
    return top + "".join(number if number.startswith("第") else f"第{number}项" for number in numbers[1:2])
