"""The contract prompt: the text goes in, and the model's quotations come back as places in the file."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from prompts.budget import Prompt, estimate_tokens
from prompts.lines import inline
from prompts.replies import UnusableReply, read_json
from prompts.templates import Template
from rules.contracts.cues import Field
from rules.contracts.terms import Reading
from rules.contracts.text import Contract, Span

_NOTHING = {"", "null", "none", "无", "未约定", "没有", "未找到", "未提及"}
_NEAR = 2


@dataclass(frozen=True)
class Located:
    spans: dict[Field, Span | None]
    """None where the model saw no such clause. A field is left out if its answer cannot be used."""
    warnings: list[str]


@dataclass(frozen=True)
class ContractPrompt(Prompt):
    seen: Contract
    """The contract as the model sees it. Masking keeps every sentence in its place."""
    abridged: bool

    def read(self, reply_text: str) -> Located:
        """Raises UnusableReply."""
        reply = read_json(reply_text).value
        reply = nested if isinstance(nested := reply.get("fields"), dict) else reply
        located = Located({}, [])
        for field in Field:
            if field not in reply:
                located.warnings.append(f"The model left out {field}, so the rules' result stands.")
            elif (quotation := _quotation(reply[field])).lower() in _NOTHING:
                located.spans[field] = None
            elif span := self.seen.locate(quotation):
                located.spans[field] = span
            else:
                located.warnings.append(f"The model's quotation for {field} is not in the file, so the rules' stands.")
        if not any(located.spans.values()):
            raise UnusableReply("None of the reply's quotations is in the file.")
        return located


def build(reading: Reading, template: Template, budget: int, mask: Callable[[str], str]) -> ContractPrompt:
    """A contract over the budget loses the paragraphs that have least to do with any field."""
    seen = Contract(reading.contract.blocks)
    seen.text = mask(seen.text)
    lines = [
        (f"<{inline(block.number)}>" if block.number else "") + inline(text, len(text))
        for block, text in zip(seen.blocks, seen.text.split("\n"), strict=True)
    ]
    room, kept = budget - estimate_tokens(template.text) - 20, set()
    for position in _by_relevance(reading):
        if (cost := estimate_tokens(lines[position]) + 2) <= room:
            room -= cost
            kept.add(position)
    body = "\n".join(line for position, line in enumerate(lines) if position in kept)
    return ContractPrompt(template.text, f"【合同】\n{body}", seen, abridged=len(kept) < len(lines))


def _by_relevance(reading: Reading) -> list[int]:
    sentences = reading.contract.sentences
    worth = dict.fromkeys(range(len(reading.contract.blocks)), 0.0)
    found = {i for span in reading.spans.values() if span for i in replace(span, first=max(0, span.first - _NEAR))}
    for index, sentence in enumerate(sentences):
        score = max(scores[index] for scores in reading.clauses.scores.values()) + bool(sentence.sums) + sentence.heads
        worth[sentence.position] = max(worth[sentence.position], score + 10 * (index in found))
    return sorted(worth, key=lambda position: -worth[position])


def _quotation(value: object) -> str:
    """Models also answer with a list of pieces, or with an object that has a quote."""
    if isinstance(value, dict):
        return _quotation(value.get("quote", list(value.values())))
    if isinstance(value, list):
        return "……".join(map(_quotation, value))
    return "" if value is None else str(value).strip()
