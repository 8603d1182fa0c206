"""Finding the clause for a field: by its title where it has one, and by its words where it has none."""

import re
from functools import cached_property
from itertools import accumulate

from rules.contracts import cues
from rules.contracts.cues import Field
from rules.contracts.text import Contract, Sentence, Span
from rules.passages.outline import Heading
from rules.script import plain

_RELATED = 2.0
"""What a sentence must score to be quoted along with a better one in its clause."""
_MAX_GAP = 3
_ITEM = re.compile(r"[(\d①-⑳]|第[一二三四五六\d][期笔次批阶]")


class Clauses:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._sentences = contract.sentences

    def find(self, field: Field) -> Span | None:
        """The whole of what the contract says on a field in one place, however long."""
        scores = self.scores[field]
        ranked = [(score + self._vouched(field, index), -index) for index, score in enumerate(scores)]
        best, seed = max(ranked)[0], -max(ranked)[1]
        if best < cues.CUES_ELSEWHERE:
            return None
        titled = self._titled(field, seed)
        if titled and self._is_only_about(field, titled[1]):
            return self._without_strays(field, titled[0], seed)
        region = titled[0] if titled else self._surroundings(seed)
        return self._grown(field, seed, region, _RELATED / 2 if titled else _RELATED)

    def is_titled(self, field: Field, span: Span) -> bool:
        return self._titled(field, span.last) is not None

    def shortened(self, field: Field, span: Span) -> Span:
        """The part of a span that says most on the field, within the length of a quotation."""
        if self._contract.fits(span):
            return span
        scores = self.scores.get(field)
        worth = [0, *accumulate(max(scores[index], 0) ** 2 + 0.125 if scores else 0 for index in span)]
        windows, last = [], span.first
        for first in span:
            last = max(first, last)
            while last < span.last and self._contract.fits(Span(first, last + 1)):
                last += 1
            windows.append(Span(first, last))
        return max(windows, key=lambda window: worth[window.last + 1 - span.first] - worth[window.first - span.first])

    @cached_property
    def scores(self) -> dict[Field, list[float]]:
        """By field, what each sentence's own words say for it."""
        texts = [
            "" if s.heads else re.sub(r"[ 【】\[\]_]", "", f"{s.headers or ''}{s.normal}") for s in self._sentences
        ]
        return {
            field: [sum(weight for pattern, weight in patterns if pattern.search(text)) for text in texts]
            for field, patterns in cues.CUES.items()
        }

    def _vouched(self, field: Field, index: int) -> float:
        """What the titles above a sentence add. The innermost one that says anything decides."""
        sentence = self._sentences[index]
        if sentence.heads:
            return 0
        for title in reversed(sentence.titles):
            if _names(field, title):
                # A title such as 期满 or 验收 only hints at its field.
                sure = self._is_only_about(field, title) and not re.fullmatch(
                    ".{0,2}(?:期满|到期|验收|实施).{0,5}", title
                )
                return 3 if sure else 2 if self.scores[field][index] > 0 else 0
            if cues.OTHER_SUBJECT.search(title):
                return 0 if field in (Field.RENEWAL, Field.DISPUTES) else -1.5
            if field is not Field.LIABILITY and _names(Field.LIABILITY, title):
                return 0 if field is Field.DISPUTES else -1.5
        return 0

    def _titled(self, field: Field, index: int) -> tuple[Span, str] | None:
        """The clause around a sentence whose title names the field, and that title."""
        sentence = self._sentences[index]
        named = [
            (depth, heading) for depth, heading in enumerate(sentence.path) if _names(field, _plain(heading.title))
        ]
        if named:
            depth, heading = next((n for n in named if self._is_only_about(field, _plain(n[1].title))), named[0])
            return self._run(sentence.path[: depth + 1]), _plain(heading.title)
        if sentence.titles and _names(field, sentence.titles[-1]):
            return self._with_list(self._paragraph(index)), sentence.titles[-1]
        return None

    @staticmethod
    def _is_only_about(field: Field, title: str) -> bool:
        if field is Field.TERM or not _names(field, title):
            return _names(field, title) and not cues.TITLE_PARTS.search(title)
        others = [part for part in cues.TITLE_PARTS.split(title) if not _names(field, part)]
        return not any(
            _names(other, part)
            or cues.OTHER_SUBJECT.search(part)
            or re.search("质量(?!责任)|解除|终止|变更|其他", part)
            for part in others
            for other in cues.TITLES
        )

    def _without_strays(self, field: Field, clause: Span, seed: int) -> Span:
        """A clause without its heading, and without what it ends on about renewal, which is a field of its own."""
        first, last = clause.first, clause.last
        while first < seed and self._sentences[first].heads:
            first += 1
        for index in range(seed + 1, last + 1):
            renews = field is Field.TERM and self.scores[Field.RENEWAL][index] >= cues.CUES_ELSEWHERE
            if renews or _is_signature(self._sentences[index]):
                return Span(first, index - 1)
        return Span(first, last)

    def _surroundings(self, seed: int) -> Span:
        """Where more may be said on a field that has no title: a few sentences either way, short of other titles."""
        reach, titles = 4 * _MAX_GAP, self._sentences[seed].titles[:1]
        first = last = seed
        while first > max(0, seed - reach) and self._sentences[first - 1].titles[:1] in (titles, ()):
            first -= 1
        while last < min(len(self._sentences) - 1, seed + reach) and self._sentences[last + 1].titles[:1] in (
            titles,
            (),
        ):
            last += 1
        return Span(first, last)

    def _grown(self, field: Field, seed: int, region: Span, least: float) -> Span:
        ends = []
        for step, limit in ((-1, region.first), (1, region.last)):
            end = seed
            for index in range(seed + step, limit + step, step):
                same_clause = self._sentences[index].path[:1] == self._sentences[end].path[:1] != ()
                near = self._sentences[index].position == self._sentences[end].position
                if abs(index - end) > (_MAX_GAP if same_clause or near else 2) + self._sentences[index - 1].heads:
                    break
                if self._belongs(field, index, least if same_clause or near else cues.CUES_ELSEWHERE):
                    end = index
            ends.append(end)
        first, last = ends
        paragraph_end = self._paragraph(last).last
        while last < paragraph_end and not self._claimed(field, last + 1):
            last += 1
        while self._sentences[first].headers is not None and first and self._sentences[first - 1].headers is not None:
            first -= 1
        if field is Field.PAYMENT and first > self._paragraph(first).first and self._sentences[first - 1].sums:
            first -= 1  # how much, before when
        return self._with_list(Span(first, last))

    def _belongs(self, field: Field, index: int, least: float) -> bool:
        score = self.scores[field][index]
        return score >= least and (score >= cues.CUES_ELSEWHERE or not self._claimed(field, index))

    def _claimed(self, field: Field, index: int) -> bool:
        """Whether a sentence is plainly about another field."""
        return any(scores[index] >= cues.CUES_ELSEWHERE for other, scores in self.scores.items() if other is not field)

    def _with_list(self, span: Span) -> Span:
        """With the table or list that the span announces or ends within."""
        last, end = span.last, self._sentences[span.last]
        announces = re.search("[:;]$|如下|下[表列]", end.normal) is not None
        for following in self._sentences[last + 1 :]:
            nested = len(following.path) > len(end.path) and following.path[: len(end.path)] == end.path
            listed = nested or (following.path == end.path and _ITEM.match(following.normal))
            in_table = following.headers is not None and (announces or end.headers is not None)
            if not (in_table or (announces and listed)):
                break
            last += 1
        return Span(span.first, last)

    def _paragraph(self, index: int) -> Span:
        first = last = index
        position = self._sentences[index].position
        while first and self._sentences[first - 1].position == position:
            first -= 1
        while last + 1 < len(self._sentences) and self._sentences[last + 1].position == position:
            last += 1
        return Span(first, last)

    def _run(self, path: tuple[Heading, ...]) -> Span:
        inside = [at for at, sentence in enumerate(self._sentences) if sentence.path[: len(path)] == path]
        return Span(inside[0], inside[-1])


def _plain(title: str) -> str:
    return plain(title).replace(" ", "")


def _names(field: Field, title: str) -> bool:
    """结算方式及期限 is about paying, and 质保期限 about the warranty: neither is the contract's term."""
    if field is Field.TERM and re.search("付款|支付|结算|交[付货]|验收|异议|保[密修]|质保", title):
        return re.search("(?:合同|协议|服务|租赁|合作)期|有效期|工期", title) is not None
    return cues.TITLES[field].search(title) is not None


def _is_signature(sentence: Sentence) -> bool:
    return re.match(r"\(?以下无正文|[^,。]{0,12}\((?:盖章|签[字章]|公章)|[甲乙] ?方:", sentence.normal) is not None
