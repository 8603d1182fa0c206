"""Finds the todo that a clause is about."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

from rules.extract.book import Book, Match
from rules.extract.clauses import Clause
from rules.extract.lazy import lazy
from rules.extract.lines import Line
from rules.extract.nouns import nouns_of
from rules.ledger import Item, Kind, Status


class Listener:
    """Hears one line. `near` is the few clauses before a clause, and `later` the few after it."""

    def __init__(self, line: Line, book: Book, spent: set[Clause]) -> None:
        self.line = line
        self.book = book
        self.spent = spent

    @lazy
    def focus(self) -> list[Item]:
        """The todos under discussion: those of the message replied to, or else of the last few."""
        line, book = self.line, self.book
        if parent := book.parent(line):
            return book.citing(parent, Kind.TODO)
        if quoted := book.quoted(line):
            return [match.item for match in book.search(Kind.TODO, quoted.terms, line.time)[:1] if match.shared >= 2]
        for old in book.before(line, 3, timedelta(hours=1)):
            items = book.citing(old, Kind.TODO)
            if involved := [item for item in items if self._involved(item) or item.owner in line.named]:
                return involved
        return []

    def _involved(self, item: Item) -> bool:
        return self.line.author in (item.owner, item.created.by)

    def _wording(self, item: Item) -> frozenset[str]:
        return self.book.parser.terms(item.text) | self.book.parser.aside(item.text)

    def _matches(self, said: Sequence[Clause], status: Status = Status.OPEN) -> list[Match]:
        """The todos that share terms with clauses, the speaker's own and those of people named first among equals."""
        terms = frozenset().union(*(clause.terms for clause in said))
        found = [match for match in self.book.search(Kind.TODO, terms, self.line.time) if match.item.status is status]
        if not found:
            return []
        nouns, people = nouns_of(clause.words for clause in said), {self.line.author, *self.line.named}
        same = islice((match for match in found if not self.book.is_other(match.item, nouns)), 12)
        return sorted(same, key=lambda match: -match.score * (1.6 if match.item.owner in people else 1))

    def _about(self, clause: Clause, near: Sequence[Clause], focus: bool = True) -> Item | None:
        """The open todo that a clause is about: by its own words, those just before, or the talk."""
        for said in (clause, *reversed(near)):
            for match in self._matches([said]):
                if match.shared >= 1 and (said.terms & self._wording(match.item) or match.shared >= 1.5):
                    return match.item
        live = [item for item in self.focus if item.status is Status.OPEN]
        return live[0] if focus and len(live) == 1 and len(clause.things) <= 1 else None
