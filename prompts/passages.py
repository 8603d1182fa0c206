"""How passages join an answer's prompt, and checking what the model quotes from them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from prompts.budget import estimate_tokens
from prompts.lines import inline
from prompts.replies import UnusableReply
from rules.passages.excerpts import Excerpt, quoted
from rules.passages.ranking import Candidate, Ranked

MAX_QUOTATIONS = 3
_LINE_TOKENS = 4


@dataclass(frozen=True)
class Shown:
    """Passages as a prompt shows them: D1 is the first."""

    passages: Sequence[Candidate]

    @property
    def text(self) -> str:
        """The prompt's section, or nothing."""
        lines = ["【文档】"] if self.passages else []
        for place, numbered in groupby(enumerate(self.passages, 1), key=lambda pair: _place(pair[1])):
            lines += [place, *(f"D{number} {_line(candidate)}" for number, candidate in numbered)]
        return "\n".join(lines)

    def read(self, docs: object) -> list[Excerpt]:
        """The documents' own sentences for a reply's `docs`. Raises UnusableReply for words that are in none."""
        entries = docs if isinstance(docs, list) else [docs] if docs else []
        return list(dict.fromkeys(self._excerpt(entry) for entry in entries[:MAX_QUOTATIONS]))

    def _excerpt(self, entry: object) -> Excerpt:
        label, quote = (entry.get("id"), entry.get("quote")) if isinstance(entry, dict) else (entry, None)
        number = re.search(r"\d{1,4}", str(label))
        cited = self.passages[int(number[0]) - 1 : int(number[0])] if number and int(number[0]) else []
        # The words count for more than the number, which is easily miscopied.
        for candidate in [*cited, *self.passages] if quote else cited:
            if text := quoted(candidate.passage, str(quote)) if quote else candidate.passage.text:
                return Excerpt(text, candidate.name, candidate.passage.where)
        raise UnusableReply("The answer quotes words that are in no document.")


NOTHING_SHOWN = Shown(())


def show(ranked: Sequence[Ranked], tokens: int, mask: Callable[[str], str]) -> Shown:
    """The best passages that fit in so many tokens, in their documents' order."""
    kept: list[Candidate] = []
    for item in ranked:
        candidate = item.candidate
        placed = any(_place(other) == _place(candidate) for other in kept)
        tokens -= _LINE_TOKENS + estimate_tokens(_line(candidate) + ("" if placed else _place(candidate)))
        if tokens < 0:
            break
        kept.append(replace(candidate, passage=replace(candidate.passage, text=mask(candidate.passage.text))))
    return Shown(sorted(kept, key=lambda candidate: candidate.key))


def _place(candidate: Candidate) -> str:
    return f"<{inline(candidate.name)} {inline(candidate.passage.where, 80)}>"


def _line(candidate: Candidate) -> str:
    return inline(candidate.passage.text)
