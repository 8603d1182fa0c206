"""A contract's key terms: by the rules alone, or from a model's quotations once they are found in the file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rules.contracts.amount import find_total
from rules.contracts.arithmetic import Problem, instalment_problems, mismatches
from rules.contracts.clauses import Clauses
from rules.contracts.cues import Field
from rules.contracts.parties import find_parties, names_party
from rules.contracts.text import Contract, Span
from rules.passages.blocks import Block
from rules.passages.outline import title_of
from rules.script import plain

MAX_CHARS = 200_000
_SIGNED_PAPER = re.compile(r"(?:合同|协议|合约|契约)书?(?:[^\W\d]{1,2}版|[\W\d_a-z]|范本|模板|草[案稿]|[终定初]稿)*+$")


@dataclass(frozen=True, slots=True)
class Quotation:
    quote: str
    where: str
    shown: str
    """For people: with Word's automatic numbers, and with the parties' names but not their addresses."""
    partial: bool
    """The clause goes on beyond the length of a quotation."""


@dataclass(frozen=True, slots=True)
class Terms:
    fields: Mapping[Field, Quotation | None]
    amount_mismatch: bool
    problems: Sequence[Problem]


class Reading:
    """What the rules find in a contract, which a model's quotations may then amend."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.contract = Contract(blocks)
        self.clauses = Clauses(self.contract)
        self._total = find_total(self.contract)
        amount = self._total.span if self._total else None
        self.spans = {Field.PARTIES: find_parties(self.contract), Field.AMOUNT: amount}
        self.spans |= {field: self.clauses.find(field) for field in Field if field not in self.spans}

    def amend(self, located: Mapping[Field, Span | None]) -> None:
        """Take what a model pointed at. None says that there is no such clause, and a field left out stays as it is."""
        for field, span in located.items():
            ours = self.spans[field]
            if span is None:
                # It may have overlooked a clause, but a title is hard to mistake.
                sure = ours and (field in (Field.PARTIES, Field.AMOUNT) or self.clauses.is_titled(field, ours))
                self.spans[field] = ours if sure and not self._is_doubtful(field) else None
            elif ours and span.first <= ours.last + 1 and ours.first <= span.last + 1:
                both = Span(min(span.first, ours.first), max(span.last, ours.last))
                self.spans[field] = both if self.contract.fits(both) or not self.contract.fits(span) else span
            else:
                self.spans[field] = span
        amount = self.spans[Field.AMOUNT]
        self._total = find_total(self.contract, amount) if amount else None
        if amount and self._total and not self.contract.fits(amount):
            self.spans[Field.AMOUNT] = self._total.span

    def terms(self) -> Terms:
        total, payment = self._total, self.spans[Field.PAYMENT]
        problems = [*mismatches(self.contract, total)]
        problems += instalment_problems(self.contract, payment, total) if payment else ()
        mismatch = total is not None and None not in (total.figure, total.capital) and total.figure != total.capital
        fields = {field: self._quotation(field, span) if span else None for field, span in self.spans.items()}
        return Terms(fields, mismatch, problems)

    def _is_doubtful(self, field: Field) -> bool:
        """A total that is not also written out in words may be some other sum."""
        return field is Field.AMOUNT and (self._total is None or self._total.capital is None)

    def _quotation(self, field: Field, whole: Span) -> Quotation:
        contract, span = self.contract, self.clauses.shortened(field, whole)
        quote, sentences = contract.quote(span), [contract.sentences[index] for index in span]
        positions = dict.fromkeys(sentence.position for sentence in sentences)
        lines = dict(zip(positions, quote.split("\n"), strict=True))
        named = {s.position for s in sentences if field is Field.PARTIES and names_party(s, signed=True)}
        if len(named) > 1 and not any(lines[position].endswith(("：", ":")) for position in named):
            lines = {position: line for position, line in lines.items() if position in named}
        shown = [f"{contract.blocks[at].number if len(lines) > 1 else ''} {line}".strip() for at, line in lines.items()]
        return Quotation(quote, contract.where(span), "\n".join(shown), span != whole)


def is_contract(name: str, blocks: Sequence[Block]) -> bool:
    """By what it is called, or by having two parties. 合同管理办法 is no contract."""
    if any(_SIGNED_PAPER.search(plain(title).replace(" ", "")[-60:]) for title in (name, title_of(blocks))):
        return True
    return sum(map(names_party, Contract(blocks[:30]).sentences)) > 1
